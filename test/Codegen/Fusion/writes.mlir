// RUN: argand-opt %s --argand-real-pipeline --argand-fuse | FileCheck %s

!z = !argand.tensor<[S], complex<f32>>

// CHECK: argand.kernel @[[COPY:copy_[0-9]+]] [n0] (%{{.*}}: in {{.*}}, %{{.*}}: strided_pairs_out
// CHECK-LABEL: func.func @an_argument_is_written_last
// CHECK-NEXT: %[[NEW:.*]]:2 = argand.launch {{.*}} (%arg0)
// CHECK-NEXT: %[[DONE:.*]] = argand.launch @[[COPY]] [S] (%[[NEW]]#0, %arg0)
// CHECK-NEXT: return %[[DONE]], %[[NEW]]#1
func.func @an_argument_is_written_last(%z: !z) -> (!z {argand.writes = 0}, !z) {
  %0 = argand.mul %z, %z : !z, !z
  %1 = argand.neg %z : !z
  return %0, %1 : !z, !z
}
