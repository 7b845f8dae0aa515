// RUN: argand-opt %s --argand-decompose | FileCheck %s

!x = !argand.tensor<[S], f32>
!j = !argand.tensor<[S], i64>
!matrix = !argand.tensor<[S, D], f32>
!mask = !argand.tensor<[S], i1>
!bytes = !argand.tensor<[S], ui8>
!halves = !argand.tensor<[S], f16>

// CHECK-LABEL: @rounding
// CHECK: math.floor
// CHECK: math.ceil
// CHECK: math.trunc
// CHECK: math.roundeven
func.func @rounding(%a: !x, %b: !x) {
  %0 = argand.floor %a : !x
  %1 = argand.ceil %a : !x
  %2 = argand.trunc %a : !x
  %3 = argand.round %a : !x
  return
}

// CHECK-LABEL: @extremes_spread_nan
// CHECK: arith.minimumf
// CHECK: arith.maximumf
func.func @extremes_spread_nan(%a: !x, %b: !x) {
  %0 = argand.minimum %a, %b : !x, !x
  %1 = argand.maximum %a, %b : !x, !x
  return
}

// CHECK-LABEL: @only_ne_holds_for_nan
// CHECK: arith.cmpf olt
// CHECK: arith.cmpf ole
// CHECK: %[[SAME:.*]] = arith.cmpf oeq
// CHECK: arith.xori %[[SAME]], %true
func.func @only_ne_holds_for_nan(%a: !x, %b: !x) {
  %0 = argand.lt %a, %b : !x, !x
  %1 = argand.le %a, %b : !x, !x
  %2 = argand.ne %a, %b : !x, !x
  return
}

// CHECK-LABEL: @bytes_compare_as_unsigned
// CHECK-COUNT-2: arith.extui %{{.*}} : i8 to i16
// CHECK: arith.cmpi slt, %{{.*}} : i16
func.func @bytes_compare_as_unsigned(%a: !bytes, %b: !bytes) {
  %0 = argand.lt %a, %b : !bytes, !bytes
  return
}

// CHECK-LABEL: @division_by_zero_is_zero
// CHECK: %[[QUOTIENT:.*]] = arith.floordivsi %arg2, %arg3
// CHECK: arith.select %{{.*}}, %c0_i64, %[[QUOTIENT]]
func.func @division_by_zero_is_zero(%a: !j, %b: !j) {
  %0 = argand.floor_divide %a, %b : !j, !j
  return
}

// CHECK-LABEL: @logic_on_booleans
// CHECK: arith.andi %arg2, %arg3 : i1
// CHECK: arith.ori %arg2, %arg3 : i1
// CHECK: arith.xori %arg2, %arg3 : i1
// CHECK: arith.xori %arg2, %true
func.func @logic_on_booleans(%a: !mask, %b: !mask) {
  %0 = argand.and %a, %b : !mask, !mask
  %1 = argand.or %a, %b : !mask, !mask
  %2 = argand.xor %a, %b : !mask, !mask
  %3 = argand.not %a : !mask
  return
}

// CHECK-LABEL: @where_does_not_widen
// CHECK: arith.select %{{.*}} : f16
func.func @where_does_not_widen(%m: !mask, %a: !halves) {
  %0 = argand.where %m, %a, %a : !mask, !halves, !halves
  return
}

// CHECK-LABEL: @running_f32_sums_are_f64
// CHECK: arith.extf %{{.*}} : f32 to f64
// CHECK: argand.scan(%0) axis 0 identity(0.000000e+00)
// CHECK: arith.addf %{{.*}} : f64
// CHECK: arith.truncf %{{.*}} : f64 to f32
func.func @running_f32_sums_are_f64(%x: !x) {
  %0 = argand.cumsum %x axis 0 : !x
  return
}

// CHECK-LABEL: @running_f16_products_are_f32
// CHECK: argand.scan(%0) axis 0 identity(1.000000e+00)
// CHECK: arith.mulf %{{.*}} : f32
func.func @running_f16_products_are_f32(%x: !halves) {
  %0 = argand.cumprod %x axis 0 : !halves
  return
}

// CHECK-LABEL: @argsort_sorts_positions_along_the_last_axis
// CHECK: argand.reindex %arg0 by (d0, d1) -> (d1, d0)
// CHECK: %[[SORTED:.*]] = argand.sort %{{.*}} : !argand.tensor<[D, S], i64>, !argand.tensor<[D, S], i32>
// CHECK-NEXT: argand.reindex %[[SORTED]] by (d0, d1) -> (d1, d0)
func.func @argsort_sorts_positions_along_the_last_axis(%x: !matrix) {
  %0 = argand.argsort %x axis 0 : !matrix
  return
}

// CHECK-LABEL: @descending_order_complements_the_keys
// CHECK: %[[KEY:.*]] = arith.xori %arg1, %c-1
// CHECK-NEXT: argand.yield %[[KEY]]
func.func @descending_order_complements_the_keys(%j: !j) {
  %0 = argand.argsort %j axis 0 descending : !j
  return
}

// CHECK-LABEL: @a_search_starts_from_the_types_limit
// CHECK: argand.reduce{{.*}} identity(0xFFF0000000000000 : f64)
// CHECK: argand.reduce{{.*}} identity(32767) : !argand.tensor<[S], i16>
func.func @a_search_starts_from_the_types_limit(%a: !x, %b: !bytes) {
  %0 = argand.amax %a over [0] : !x
  %1 = argand.amin %b over [0] : !bytes
  return
}

// CHECK-LABEL: @one_pass_finds_the_value_and_the_position
// CHECK: %[[POSITIONS:.*]] = argand.index
// CHECK: argand.reduce(%arg0, %[[POSITIONS]]) over [0]
// CHECK-NOT: argand.reduce
func.func @one_pass_finds_the_value_and_the_position(%a: !x) {
  %max, %at = argand.extreme %a axis 0 : !x
  return
}
