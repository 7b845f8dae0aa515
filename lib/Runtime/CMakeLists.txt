# These hold locks and a caller's memory, which must be given back if the standard library throws.
set(program_sources Program/Description.cpp Program/Load.cpp Program/Run.cpp Program/Weights.cpp)
set_source_files_properties(${program_sources} PROPERTIES COMPILE_OPTIONS -fexceptions)
set_source_files_properties(CPU/Fourier/AVX2Kernels.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
set_source_files_properties(CPU/Fourier/AVX512Kernels.cpp CPU/Matrices/Panels.cpp
  PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx512dq;-mfma")

# A plain library rather than an LLVM one: a compiled program runs without LLVM.
add_library(ArgandRuntime STATIC
  AliasView.cpp
  Backend.cpp
  Call.cpp
  Checks.cpp
  CPU/CPUBackend.cpp
  CPU/Features.cpp
  CPU/Fourier/AVX2Kernels.cpp
  CPU/Fourier/AVX512Kernels.cpp
  CPU/Fourier/Plans.cpp
  CPU/Fourier/SSE2Kernels.cpp
  CPU/Fourier/Transforms.cpp
  CPU/Libraries.cpp
  CPU/Matrices/OpenBLAS.cpp
  CPU/Matrices/Panels.cpp
  CPU/Matrices/Products.cpp
  CPU/Matrices/Solves.cpp
  CPU/Scratch.cpp
  CPU/SharedObject.cpp
  CPU/Threads.cpp
  CUDA/Algebra.cpp
  CUDA/CUDABackend.cpp
  CUDA/CUDAMemory.cpp
  CUDA/Driver.cpp
  CUDA/Libraries.cpp
  CUDA/OwnKernels.cpp
  CUDA/PlanCache.cpp
  CUDA/Transforms.cpp
  DType.cpp
  Executable.cpp
  File/Faults.cpp
  File/FileKind.cpp
  File/Files.cpp
  File/Manifest.cpp
  File/Package.cpp
  Memory.cpp
  Message.cpp
  Overlap.cpp
  ${program_sources}
  Routines.cpp
  SizeValues.cpp
  Status.cpp
  TensorView.cpp
  )
set_target_properties(ArgandRuntime PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(ArgandRuntime PUBLIC cxx_std_20)
target_compile_options(ArgandRuntime PRIVATE -fno-exceptions)
target_include_directories(ArgandRuntime
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}
  )

# PyTorch's libgomp has this name too, so a process loads only one of the two. A wheel opens
# it on first use instead.
if(NOT ARGAND_WHEEL)
  target_link_libraries(ArgandRuntime PRIVATE -l:libgomp.so.1)
endif()
target_link_libraries(ArgandRuntime PRIVATE ${CMAKE_DL_LIBS})

if(NOT ARGAND_WHEEL)
  add_subdirectory(C)
endif()
