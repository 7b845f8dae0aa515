// RUN: argand-opt %s --argand-check-sizes --argand-check-sizes | FileCheck %s

!x = !argand.tensor<[B, S], f32>
!halves = !argand.tensor<[B, S floordiv 2, 2], f32>

// CHECK: argand.require B == 0 or S mod 2 == 0
// CHECK-NOT: argand.require
func.func @a_constraint_is_stated_once(%q: !x, %k: !x) {
  %0 = argand.reshape %q : !x -> !halves
  %1 = argand.reshape %k : !x -> !halves
  return
}
