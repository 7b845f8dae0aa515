// RUN: argand-compile %s --emit=constraints | FileCheck %s --match-full-lines
// RUN: argand-compile %s --emit=ptx --target=sm_90 | FileCheck %s --check-prefix=PTX

// A Python expression names a signed symbol like any other.
// CHECK: n >= 0
// CHECK-NEXT: u0 <= 64

// A kernel counts, and the next runs once the count has been read.
// PTX: .entry argand_reduce_0_
// PTX: .entry argand_copy_1_

!x = !argand.tensor<[S], i64>
!n = !argand.tensor<[], i64>
!positions = !argand.tensor<[u0], i64>
!tiled = !argand.tensor<[u0*signed(n)], i64>

func.func @f(%x: !x, %n: !n {argand.scalar}) -> !tiled {
  argand.bind signed(n) = %n : !n
  argand.require signed(n) >= 0
  %count = argand.sum %x over [0] : !x
  argand.bind u0 = %count : !n
  argand.require u0 <= 64
  %0 = argand.arange 0 to u0
  %1 = argand.tile %0 axis 0 times signed(n) : !positions
  return %1 : !tiled
}
