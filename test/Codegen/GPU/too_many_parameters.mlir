// A kernel that no driver would load is refused when it is compiled. Each of
// these arguments has 60 strides.

// RUN: argand-opt %s --argand-gpu-pipeline --verify-diagnostics

!t = !argand.tensor<[2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
                     1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
                     1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1], f32>

func.func @sum(%a: !t, %b: !t, %c: !t, %d: !t, %e: !t,
    %f: !t, %g: !t, %h: !t, %i: !t) -> !t {
  %0 = argand.add %a, %b : !t, !t
  %1 = argand.add %0, %c : !t, !t
  %2 = argand.add %1, %d : !t, !t
  %3 = argand.add %2, %e : !t, !t
  %4 = argand.add %3, %f : !t, !t
  %5 = argand.add %4, %g : !t, !t
  %6 = argand.add %5, %h : !t, !t
  // expected-error @below {{their 559 addresses, sizes and strides pass the limit of 512}}
  %7 = argand.add %6, %i : !t, !t
  return %7 : !t
}
