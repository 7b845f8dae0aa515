# Most of a source file's time goes to reading MLIR's headers, so the libraries share one reading.
# CMAKE_DISABLE_PRECOMPILE_HEADERS turns this off.

# CMake would also name the header, by a path that keeps checkouts from sharing ccache's objects.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -include-pch <PCH_FILE>)
endif()

function(argand_share_precompiled_headers)
  set(headers
    <mlir/Dialect/Arith/IR/Arith.h>
    <mlir/Dialect/Func/IR/FuncOps.h>
    <mlir/Dialect/LLVMIR/LLVMDialect.h>
    <mlir/Dialect/Math/IR/Math.h>
    <mlir/Dialect/SCF/IR/SCF.h>
    <mlir/Dialect/Tensor/IR/Tensor.h>
    <mlir/Dialect/Vector/IR/VectorOps.h>
    <mlir/IR/BuiltinOps.h>
    <mlir/Pass/Pass.h>
    <mlir/Transforms/DialectConversion.h>)
  file(CONFIGURE OUTPUT Precompiled.cpp CONTENT "")
  add_library(ArgandPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
  target_compile_options(ArgandPrecompiled PRIVATE -fno-exceptions)
  target_precompile_headers(ArgandPrecompiled PRIVATE ${headers})

  # The result holds its own path, so ccache must neither store nor hash it. With
  # pch_external_checksum, ccache hashes the .sum file instead, and whatever a source includes.
  set_target_properties(ArgandPrecompiled PROPERTIES CXX_COMPILER_LAUNCHER "")
  file(CONFIGURE OUTPUT CMakeFiles/ArgandPrecompiled.dir/cmake_pch.hxx.pch.sum CONTENT "${headers}")

  # The builder is compiled with exceptions, and sizes need no MLIR.
  get_property(libraries GLOBAL PROPERTY ARGAND_LIBRARIES)
  list(REMOVE_ITEM libraries ArgandBuilder ArgandShape)
  foreach(library IN LISTS libraries)
    target_precompile_headers(${library} REUSE_FROM ArgandPrecompiled)
  endforeach()
endfunction()
cmake_language(DEFER CALL argand_share_precompiled_headers)
