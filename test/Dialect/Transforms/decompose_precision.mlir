// RUN: argand-opt %s --argand-decompose | FileCheck %s

!bool = !argand.tensor<[S], i1>
!u8 = !argand.tensor<[S], ui8>
!i8 = !argand.tensor<[S], i8>
!i32 = !argand.tensor<[S], i32>
!f16 = !argand.tensor<[S], f16>
!bf16 = !argand.tensor<[S], bf16>
!f32 = !argand.tensor<[S], f32>
!f64 = !argand.tensor<[S], f64>

// CHECK-LABEL: @half_arithmetic_is_done_in_f32
// CHECK-COUNT-2: arith.extf %{{.*}} : bf16 to f32
// CHECK-NEXT: arith.mulf %{{.*}} : f32
// CHECK-NEXT: arith.truncf %{{.*}} : f32 to bf16
func.func @half_arithmetic_is_done_in_f32(%x: !bf16) {
  %0 = argand.mul %x, %x : !bf16, !bf16
  return
}

// CHECK-LABEL: @half_sums_accumulate_in_f32
// CHECK: arith.extf %{{.*}} : f16 to f32
// CHECK: argand.reduce({{.*}} : !argand.tensor<[S], f32>
// CHECK: arith.truncf %{{.*}} : f32 to f16
func.func @half_sums_accumulate_in_f32(%x: !f16) {
  %0 = argand.sum %x over [0] : !f16
  return
}

// CHECK-LABEL: @halves_are_reached_through_f32
// CHECK: arith.truncf %{{.*}} : f64 to f32
// CHECK-NEXT: arith.truncf %{{.*}} : f32 to bf16
// CHECK: arith.extf %{{.*}} : bf16 to f32
// CHECK-NEXT: arith.truncf %{{.*}} : f32 to f16
func.func @halves_are_reached_through_f32(%x: !f64) {
  %0 = argand.convert %x : !f64 -> !bf16
  %1 = argand.convert %0 : !bf16 -> !f16
  return
}

// CHECK-LABEL: @signed_sources
// CHECK: arith.extsi
// CHECK: arith.sitofp
func.func @signed_sources(%x: !i8) {
  %0 = argand.convert %x : !i8 -> !i32
  %1 = argand.convert %x : !i8 -> !f32
  return
}

// CHECK-LABEL: @unsigned_sources
// CHECK: arith.extui %{{.*}} : i8 to i32
// CHECK: arith.uitofp %{{.*}} : i8 to f32
// CHECK: arith.extui %{{.*}} : i1 to i32
// CHECK: arith.uitofp %{{.*}} : i1 to f32
func.func @unsigned_sources(%x: !u8, %b: !bool) {
  %0 = argand.convert %x : !u8 -> !i32
  %1 = argand.convert %x : !u8 -> !f32
  %2 = argand.convert %b : !bool -> !i32
  %3 = argand.convert %b : !bool -> !f32
  return
}

// CHECK-LABEL: @floats_wrap_as_integers_do
// CHECK: arith.fptosi %{{.*}} : f32 to i64
// CHECK-NEXT: arith.trunci %{{.*}} : i64 to i8
func.func @floats_wrap_as_integers_do(%x: !f32) {
  %0 = argand.convert %x : !f32 -> !u8
  return
}

// CHECK-LABEL: @whatever_is_not_zero_is_true
// CHECK: arith.cmpf une
// CHECK: arith.cmpi ne
func.func @whatever_is_not_zero_is_true(%x: !f32, %n: !i32) {
  %0 = argand.convert %x : !f32 -> !bool
  %1 = argand.convert %n : !i32 -> !bool
  return
}

// CHECK-LABEL: @an_unsigned_constant_stays_positive
// CHECK: arith.constant 2.000000e+02 : f32
func.func @an_unsigned_constant_stays_positive(%x: !f32) {
  %0 = argand.constant(200 : ui8) : !f32
  return
}
