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
