// RUN: argand-opt %s | argand-opt | FileCheck %s
// RUN: argand-opt %s --mlir-print-op-generic | argand-opt | FileCheck %s

!row = !argand.tensor<[n], f32>
!matrix = !argand.tensor<[m, n], f32>
!pairs = !argand.tensor<[n, 2], f32>

// CHECK-LABEL: argand.kernel @roles [n] (
// CHECK-SAME: %arg0: in !{{.*}}, %arg1: strided !{{.*}}, %arg2: strided_pairs !{{.*}}, %arg3: out !{{.*}}) for [i : n] {
argand.kernel @roles [n] (%a: in !row, %b: strided !row, %z: strided_pairs !pairs,
                          %y: out !row) for [i : n] {
  // CHECK-NEXT: %0 = argand.load %arg2[n - i - 1, 1] : !argand.tensor<[n, 2], f32>
  %im = argand.load %z[n - 1 - i, 1] : !pairs
  // CHECK-NEXT: argand.store %0, %arg3[i] : !argand.tensor<[n], f32>
  argand.store %im, %y[i] : !row
}

// CHECK-LABEL: argand.kernel @branch
argand.kernel @branch [n] (%y: out !argand.tensor<[n], i64>) for [i : n] {
  // CHECK-NEXT: argand.branch i {{<=|le}} 3 -> i64 {
  %v = argand.branch i < 4 -> i64 {
    // CHECK-NEXT: argand.position 2*i + n
    %p = argand.position n + i*2
    argand.yield %p : i64
  // CHECK: } else {
  } else {
    %zero = arith.constant 0 : i64
    argand.yield %zero : i64
  }
  argand.store %v, %y[i] : !argand.tensor<[n], i64>
}

// CHECK-LABEL: argand.kernel @fold
argand.kernel @fold [m, n] (%x: strided !matrix, %y: out !row) for [i : n] {
  // CHECK-NEXT: argand.fold [k : m] identity(0.000000e+00) -> f32 {
  %s = argand.fold [k : m] identity(0.0) -> f32 {
    %a = argand.load %x[k, i] : !matrix
    argand.yield %a : f32
  // CHECK: } combine {
  } combine {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    argand.yield %sum : f32
  }
  argand.store %s, %y[i] : !row
}

!x = !argand.tensor<[B + 1, 2*S], f32>

// CHECK-LABEL: func.func @launch
func.func @launch(%x: !x) {
  // CHECK-NEXT: argand.launch @fold [B + 1, 2*S] (%arg0) : ({{.*}}) -> !argand.tensor<[2*S], f32>
  %y = argand.launch @fold [B + 1, 2*S] (%x) : (!x) -> !argand.tensor<[2*S], f32>
  return
}

!indices = !argand.tensor<[n], i64>
!status = !argand.tensor<[2], i64>
!number = !argand.tensor<[], i64>

// CHECK-LABEL: argand.kernel @lookup
argand.kernel @lookup [n] (%x: in !row, %at: scalar !number, %y: out !row) for [i : n] {
  %index = argand.load %at[] : !number
  // CHECK: argand.lookup [g : n] = (%0) -> f32 {
  %v = argand.lookup [g : n] = (%index) -> f32 {
    // CHECK-NEXT: argand.load %arg0[g]
    %a = argand.load %x[g] : !row
    argand.yield %a : f32
  }
  argand.store %v, %y[i] : !row
}

// CHECK-LABEL: argand.kernel @prefix
argand.kernel @prefix [n] (%y: out !indices) for [i : n] {
  %p = argand.position i
  // CHECK: argand.prefix(%0) along i identity(0) : (i64) -> i64 {
  %s = argand.prefix(%p) along i identity(0) : (i64) -> i64 {
  ^bb0(%a: i64, %b: i64):
    %sum = arith.addi %a, %b : i64
    argand.yield %sum : i64
  }
  argand.store %s, %y[i] : !indices
}

// CHECK-LABEL: argand.kernel @accumulate
// CHECK-SAME: %arg0: update !{{.*}}, %arg1: status !
argand.kernel @accumulate [n] (%y: update !indices, %status: status !status) for [i : n] {
  %p = argand.position i
  %true = arith.constant true
  // CHECK: argand.accumulate max %0, %arg0[g] where [g : n] = (%0)
  argand.accumulate max %p, %y[g] where [g : n] = (%p) : !indices
  // CHECK-NEXT: argand.report %true, %0 to %arg1
  argand.report %true, %p to %status : !status
}

// CHECK-LABEL: func.func @update_and_raise
func.func @update_and_raise(%x: !row) {
  %base = argand.launch @prefix [n] () : () -> !indices
  %y, %status = argand.launch @accumulate [n] (%base) : (!indices) -> (!indices, !status)
  // CHECK: argand.raise %1#1 "{} is wrong"
  argand.raise %status "{} is wrong" : !status
  return
}

// CHECK-LABEL: argand.kernel @sort
argand.kernel @sort [n] (%p: update !indices, %k: update !indices,
                         %p2: out !indices, %k2: out !indices) for [row : 1, i : n] {
  // CHECK-NEXT: argand.sort_rows
  argand.sort_rows
}
