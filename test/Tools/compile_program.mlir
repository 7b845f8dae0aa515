// RUN: argand-compile %s --target=x86-64,sm_80 -o %t.argand
// RUN: argand-run %t.argand --describe | FileCheck %s
// CHECK-DAG: x86-64
// CHECK-DAG: sm_80
// CHECK-DAG: complex64

// RUN: argand-compile %s --target=x86-64 --target=sm_80 -o %t.again
// RUN: cmp %t.argand %t.again

// RUN: not argand-compile %s --target=x86-64,sm_20 -o %t.again
// RUN: cmp %t.argand %t.again

// RUN: not argand-compile %s 2>&1 | FileCheck %s --check-prefix=UNNAMED
// UNNAMED: name the program with -o, or choose a text with --emit

// RUN: not argand-compile %s --target=sm_80,sm_90 --emit=ptx 2>&1 | FileCheck %s --check-prefix=ONE
// ONE: take one target

!z = !argand.tensor<[S], complex<f32>>
func.func @square(%z: !z) -> !z {
  %0 = argand.mul %z, %z : !z, !z
  return %0 : !z
}
