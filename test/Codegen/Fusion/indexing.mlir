// RUN: argand-opt %s --split-input-file --argand-real-pipeline --argand-fuse | FileCheck %s

// A gather computes its source only at the elements that it picks.

!x = !argand.tensor<[S], f32>
!i = !argand.tensor<[N], i64>
!picked = !argand.tensor<[N], f32>

// CHECK-LABEL: argand.kernel @gather_0
// CHECK: argand.lookup [g0 : {{n[0-9]}}]
// CHECK-NEXT: argand.load %{{.*}}[g0]
// CHECK-NEXT: arith.negf
// CHECK-NOT: argand.kernel
// CHECK-LABEL: func.func @gather
func.func @gather(%x: !x, %i: !i) -> !picked {
  %0 = argand.neg %x : !x
  %1 = argand.gather %0[%i] along [0] keep [] : !x, !i
  return %1 : !picked
}

// -----

// The parts of a complex number share one lookup.

!j = !argand.tensor<[S], i64>
!z = !argand.tensor<[S], complex<f32>>

// CHECK-LABEL: argand.kernel @gather_0
// CHECK: argand.lookup {{.*}} -> f32, f32
// CHECK-NOT: argand.lookup
// CHECK-LABEL: func.func @pairs
func.func @pairs(%z: !z, %j: !j) -> !z {
  %0 = argand.gather %z[%j] along [0] keep [] : !z, !j
  return %0 : !z
}

// -----

// A reduction is stored before it is gathered from.

!x = !argand.tensor<[S], f32>
!i = !argand.tensor<[N], i64>
!matrix = !argand.tensor<[S, D], f32>
!picked = !argand.tensor<[N], f32>

// CHECK-LABEL: func.func @gather_of_sums
// CHECK-NEXT: argand.launch @reduce_0
// CHECK-NEXT: argand.launch @gather_1
func.func @gather_of_sums(%x: !matrix, %i: !i) -> !picked {
  %0 = argand.sum %x over [1] : !matrix
  %1 = argand.gather %0[%i] along [0] keep [] : !x, !i
  return %1 : !picked
}

// -----

// A scatter updates a copy of its base, never the caller's tensor.

!x = !argand.tensor<[S], f32>
!i = !argand.tensor<[N], i64>
!picked = !argand.tensor<[N], f32>

// CHECK-LABEL: argand.kernel @scatter_1
// CHECK-SAME: : update !
// CHECK: arith.negf
// CHECK: argand.accumulate add
// CHECK-LABEL: func.func @scatter
// CHECK-NEXT: %[[BASE:.*]] = argand.launch @copy_0 [S] (%arg0)
// CHECK-NEXT: %[[SUM:.*]] = argand.launch @scatter_1 {{.*}}, %[[BASE]])
// CHECK-NEXT: return %[[SUM]]
func.func @scatter(%x: !x, %u: !picked, %i: !i) -> !x {
  %0 = argand.neg %u : !picked
  %1 = argand.scatter add %0 into %x[%i] along [0] keep [] : !picked, !x, !i
  return %1 : !x
}

// -----

// A check joins a kernel of its shape.

!j = !argand.tensor<[S], i64>
!mask = !argand.tensor<[S], i1>

// CHECK-LABEL: argand.kernel @map_0
// CHECK-SAME: : status !
// CHECK: argand.report
// CHECK-LABEL: func.func @check
// CHECK-NEXT: %[[R:.*]]:2 = argand.launch
// CHECK-NEXT: argand.raise %[[R]]#1 "{} is wrong"
func.func @check(%fits: !mask, %j: !j) -> !j {
  argand.assert %fits, %j "{} is wrong" : !mask, !j
  %0 = argand.neg %j : !j
  return %0 : !j
}

// -----

// Checks run though nothing uses them, and are raised in the program's order.

!i = !argand.tensor<[N], i64>
!j = !argand.tensor<[S], i64>
!mask = !argand.tensor<[S], i1>

// CHECK-LABEL: func.func @checks_alone
// CHECK-COUNT-2: argand.launch @check_0
// CHECK-NEXT: argand.raise %{{.*}} "first"
// CHECK-NEXT: argand.raise %{{.*}} "second"
func.func @checks_alone(%a: !mask, %j: !j, %b: !argand.tensor<[N], i1>, %i: !i) {
  argand.assert %a, %j "first" : !mask, !j
  argand.assert %b, %i "second" : !argand.tensor<[N], i1>, !i
  return
}
