// RUN: not argand-compile %s --emit=ptx 2>&1 | FileCheck %s --check-prefix=PTX
// PTX: error: --emit=ptx needs a GPU target, such as --target=sm_90

// RUN: not argand-compile %s --emit=llvm --target=z80 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: error: unknown target 'z80'; expected cpu, x86-64,

// RUN: not argand-compile %s --emit=ptx --target=sm_20 2>&1 | FileCheck %s --check-prefix=CHIP
// CHIP: error: unknown GPU 'sm_20'; expected one of

// RUN: not argand-compile %t.absent --emit=real 2>&1 | FileCheck %s --check-prefix=INPUT
// INPUT: error: cannot open input file '{{.*}}.absent'

// RUN: not argand-compile %s --emit=real -o %t.absent/out 2>&1 | FileCheck %s --check-prefix=OUTPUT
// OUTPUT: error: cannot write '{{.*}}.absent/out'

// RUN: sed s/f32/f80/ %s | not argand-compile --emit=real 2>&1 | FileCheck %s --check-prefix=SOURCE

// A failure leaves an earlier output whole.
// RUN: echo earlier > %t
// RUN: not argand-compile %s --emit=ptx --target=sm_20 -o %t
// RUN: FileCheck %s --check-prefix=KEPT < %t
// KEPT: earlier

// SOURCE: <stdin>:[[#@LINE + 1]]:{{[0-9]+}}: error: tensors cannot hold 'f80'
!x = !argand.tensor<[S], f32>

func.func @f(%x: !x) -> !x {
  return %x : !x
}
