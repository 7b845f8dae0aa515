// RUN: argand-opt %s --argand-real-pipeline --argand-fuse -o %t
// RUN: argand-opt %t --argand-emit-cpu-kernels=cpu=x86-64 | FileCheck %s -DLANES=4
// RUN: argand-opt %t --argand-emit-cpu-kernels=cpu=x86-64-v2 | FileCheck %s -DLANES=4
// RUN: argand-opt %t --argand-emit-cpu-kernels=cpu=x86-64-v3 | FileCheck %s -DLANES=8
// RUN: argand-opt %t --argand-emit-cpu-kernels=cpu=x86-64-v4 | FileCheck %s -DLANES=16

!x = !argand.tensor<[S], f32>

// CHECK-LABEL: func.func @argand_map_0_dense
// CHECK: llvm.load {{.*}} -> vector<[[LANES]]xf32>
// CHECK: arith.mulf {{.*}} : vector<[[LANES]]xf32>
// CHECK: llvm.store {{.*}} : vector<[[LANES]]xf32>
func.func @square(%x: !x) -> !x {
  %0 = argand.mul %x, %x : !x, !x
  return %0 : !x
}
