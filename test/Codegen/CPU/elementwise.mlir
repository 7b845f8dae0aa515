// RUN: argand-opt %s --split-input-file --argand-real-pipeline --argand-fuse \
// RUN:   --argand-emit-cpu-kernels=cpu=x86-64-v3 | FileCheck %s

!x = !argand.tensor<[S], f32>

// CHECK-LABEL: func.func @the_remainder_is_masked
// CHECK: func.func @argand_map_0_dense
// CHECK: llvm.intr.masked.load
// CHECK: llvm.intr.masked.store
// CHECK: return
// CHECK: func.func @argand_map_0_strided
func.func @the_remainder_is_masked(%x: !x) -> !x {
  %0 = argand.neg %x : !x
  return %0 : !x
}

// -----

!x = !argand.tensor<[S, 64], f32>

// CHECK-LABEL: func.func @whole_vectors_need_no_mask
// CHECK: func.func @argand_map_0_dense
// CHECK-NOT: masked
// CHECK: return
func.func @whole_vectors_need_no_mask(%x: !x) -> !x {
  %0 = argand.neg %x : !x
  return %0 : !x
}

// -----

!z = !argand.tensor<[S], complex<f32>>

// CHECK-LABEL: func.func @pairs_move_together
// CHECK: func.func @argand_map_0_dense
// CHECK: %[[PAIRS:.*]] = llvm.load {{.*}} -> vector<16xf32>
// CHECK: vector.shuffle %[[PAIRS]], %[[PAIRS]] [1, 3, 5, 7, 9, 11, 13, 15]
// CHECK: llvm.store {{.*}} : vector<16xf32>
// CHECK: func.func @argand_map_0_strided
func.func @pairs_move_together(%z: !z) -> !z {
  %0 = argand.conj %z : !z
  return %0 : !z
}
