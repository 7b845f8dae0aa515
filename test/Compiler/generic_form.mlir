// Each stage's generic form parses back to the same program.

// DEFINE: %{passes} =
// DEFINE: %{check} = argand-opt %S/Inputs/rotate.mlir %{passes} -o %t && \
// DEFINE:   argand-opt %S/Inputs/rotate.mlir %{passes} --mlir-print-op-generic \
// DEFINE:   | argand-opt | diff - %t
// RUN: %{check}

// REDEFINE: %{passes} = --argand-check-sizes --argand-lower-complex
// RUN: %{check}

// REDEFINE: %{passes} = --argand-real-pipeline
// RUN: %{check}

// REDEFINE: %{passes} = --argand-real-pipeline --argand-fuse
// RUN: %{check}

// REDEFINE: %{passes} = --argand-real-pipeline --argand-fuse --argand-emit-gpu-kernels
// RUN: %{check}

// REDEFINE: %{passes} = --argand-cpu-pipeline=cpu=x86-64-v3
// RUN: %{check}
