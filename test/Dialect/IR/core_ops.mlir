// RUN: argand-opt %s | argand-opt | FileCheck %s
// RUN: argand-opt %s --mlir-print-op-generic | argand-opt | FileCheck %s

!x = !argand.tensor<[S], f32>
!bytes = !argand.tensor<[S], ui8>

// CHECK-LABEL: @map
// CHECK-NEXT: %0:2 = argand.map(%arg0) : (!argand.tensor<[S], f32>) -> (!argand.tensor<[S], f32>, !argand.tensor<[S], ui8>) {
// CHECK: argand.yield %{{.*}}, %{{.*}} : f32, i8
func.func @map(%x: !x) {
  %0:2 = argand.map(%x) : (!x) -> (!x, !bytes) {
  ^bb0(%a: f32):
    %root = math.sqrt %a : f32
    %byte = arith.fptoui %a : f32 to i8
    argand.yield %root, %byte : f32, i8
  }
  return
}

// CHECK-LABEL: @reduce
// CHECK-NEXT: argand.reduce(%arg0, %arg1) over [0] identity(0xFF800000 : f32, 0) :
// CHECK: argand.yield %{{.*}}, %{{.*}} : f32, i8
func.func @reduce(%x: !x, %y: !bytes) -> !argand.tensor<[], ui8> {
  %0:2 = argand.reduce(%x, %y) over [0] identity(0xFF800000 : f32, 0) : !x, !bytes {
  ^bb0(%a: f32, %m: i8, %b: f32, %n: i8):
    %max = arith.maximumf %a, %b : f32
    %sum = arith.addi %m, %n : i8
    argand.yield %max, %sum : f32, i8
  }
  return %0#1 : !argand.tensor<[], ui8>
}

// CHECK-LABEL: @reindex
// CHECK-NEXT: argand.reindex %arg0 by (d0) -> (S - d0 - 1) :
func.func @reindex(%x: !x) {
  %0 = argand.reindex %x by (i) -> (S - 1 - i) : !x -> !x
  return
}

// CHECK-LABEL: @index
// CHECK-NEXT: argand.index (d0, d1) -> (2*d0 + d1) : !argand.tensor<[S, 2], i64>
func.func @index(%x: !x) {
  %0 = argand.index (i, j) -> (2*i + j) : !argand.tensor<[S, 2], i64>
  return
}

// CHECK-LABEL: @an_axis_never_prints_with_the_name_of_a_size
// CHECK-NEXT: argand.index (d0_) -> (d0 - d0_)
func.func @an_axis_never_prints_with_the_name_of_a_size(%x: !argand.tensor<[d0], f32>) {
  %0 = argand.index (i) -> (d0 - i) : !argand.tensor<[d0], i64>
  return
}

// CHECK-LABEL: @pairs
// CHECK-NEXT: argand.interleave %arg0, %arg1 : !argand.tensor<[S], f32>
// CHECK-NEXT: argand.deinterleave %0 : !argand.tensor<[S, 2], f32>
func.func @pairs(%a: !x, %b: !x) -> (!x, !x) {
  %0 = argand.interleave %a, %b : !x
  %re, %im = argand.deinterleave %0 : !argand.tensor<[S, 2], f32>
  return %re, %im : !x, !x
}

// CHECK-LABEL: @scan
// CHECK-NEXT: argand.scan(%arg0) axis 0 identity(0.000000e+00) : !argand.tensor<[S], f32> {
func.func @scan(%x: !x) -> !x {
  %0 = argand.scan(%x) axis 0 identity(0.0) : !x {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    argand.yield %sum : f32
  }
  return %0 : !x
}
