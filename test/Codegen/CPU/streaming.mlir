// RUN: argand-opt %s --argand-real-pipeline --argand-fuse \
// RUN:   --argand-emit-cpu-kernels=cpu=x86-64-v3 | FileCheck %s

// A large result bypasses the cache. Only a fence orders such stores.

!x = !argand.tensor<[S], f32>

// CHECK: name = "streaming", {{[^>]*}} condition = {{[^>]*}}n0 ge
// CHECK-LABEL: func.func @argand_map_0_streaming
// CHECK: llvm.store {{.*}}nontemporal
// CHECK: llvm.fence
// CHECK-LABEL: func.func @argand_map_0_dense
// CHECK-NOT: nontemporal
func.func @negate(%x: !x) -> !x {
  %0 = argand.neg %x : !x
  return %0 : !x
}
