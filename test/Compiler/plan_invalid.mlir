// RUN: split-file %s %t
// DEFINE: %{compile} = not argand-compile --target=sm_90 --emit=ptx
// RUN: %{compile} %t/empty.mlir 2>&1 | FileCheck %s --check-prefix=EMPTY
// RUN: %{compile} %t/two.mlir 2>&1 | FileCheck %s --check-prefix=TWO
// RUN: %{compile} %t/declared.mlir 2>&1 | FileCheck %s --check-prefix=DECLARED
// RUN: %{compile} %t/mixed.mlir 2>&1 | FileCheck %s --check-prefix=MIXED
// RUN: %{compile} %t/aliased.mlir 2>&1 | FileCheck %s --check-prefix=ALIASED
// RUN: %{compile} %t/huge.mlir 2>&1 | FileCheck %s --check-prefix=HUGE

//--- empty.mlir
// EMPTY: error: expected one function with a body, but found 0 functions
module {}

//--- two.mlir
// TWO: error: expected one function with a body, but found 2 functions
func.func @f() { return }
func.func @g() { return }

//--- declared.mlir
// DECLARED: error: the function has no body
func.func private @f()

//--- mixed.mlir
!x = !argand.tensor<[4], f32>
argand.kernel @ones [] (%y: out !x) for [i : 4] {
  %one = arith.constant 1.0 : f32
  argand.store %one, %y[i] : !x
}

// MIXED: error: 'argand.map' op cannot stand beside launches
func.func @f() -> !x {
  %0 = argand.launch @ones [] () : () -> !x
  %1 = argand.neg %0 : !x
  return %1 : !x
}

//--- aliased.mlir
!x = !argand.tensor<[4], f32>
argand.kernel @ones [] (%y: out !x) for [i : 4] {
  %one = arith.constant 1.0 : f32
  argand.store %one, %y[i] : !x
}

// ALIASED: error: 'func.return' op needs a launch of its own for each result
func.func @f() -> (!x, !x) {
  %0 = argand.launch @ones [] () : () -> !x
  return %0, %0 : !x, !x
}

//--- huge.mlir
!x = !argand.tensor<[S, T], f32>

// HUGE: error: a size overflows 64 bits or is too complex
func.func @f(%x: !x) -> !x {
  argand.require S == 4000000000 and T == 4000000000
  return %x : !x
}
