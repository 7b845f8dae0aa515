// RUN: argand-opt %s --argand-fuse | argand-opt | FileCheck %s

!t = !argand.tensor<[S], f32>

// CHECK-NOT: argand.kernel
// CHECK-LABEL: func.func @an_alias_needs_no_kernel
// CHECK-SAME: attributes {argand.aliases = [{argument = 0 : i64, steps = []}]}
// CHECK-NEXT: return{{$}}
func.func @an_alias_needs_no_kernel(%x: !t) -> (!t {argand.aliases = {argument = 0, steps = []}}) {
  return %x : !t
}
