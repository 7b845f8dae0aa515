cmake_minimum_required(VERSION 3.20)
project(Argand VERSION 0.1.0 LANGUAGES C CXX)

option(ARGAND_PYTHON "Build the Python package" OFF)
option(ARGAND_TESTS "Build the lit and unit tests" ON)
option(ARGAND_WHEEL "Build the Python package as a wheel holds it, with LLVM and the tools inside" OFF)
option(ARGAND_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR
    "Argand needs MLIR 22, but ${MLIR_DIR} has ${LLVM_PACKAGE_VERSION}. Set MLIR_DIR.")
endif()
find_package(LLD REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/lld)

find_file(ARGAND_LIBDEVICE libdevice.10.bc
  HINTS ENV CUDA_HOME ENV CUDA_PATH
  PATHS /usr/local/cuda /usr/lib/cuda /usr/lib/nvidia-cuda-toolkit
  PATH_SUFFIXES nvvm/libdevice libdevice
  DOC "NVIDIA's math library, which is built into the compiler")
if(NOT ARGAND_LIBDEVICE AND ARGAND_WHEEL)
  # NVIDIA's Python package is among the build requirements.
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(*sys.path, sep=';', end='')"
    OUTPUT_VARIABLE python_path)
  find_file(ARGAND_LIBDEVICE libdevice.10.bc
    PATHS ${python_path} PATH_SUFFIXES nvidia/cu13/nvvm/libdevice NO_DEFAULT_PATH REQUIRED)
elseif(NOT ARGAND_LIBDEVICE)
  message(WARNING "libdevice was not found, so GPU kernels cannot use functions such as sin. "
    "Install the CUDA toolkit or set ARGAND_LIBDEVICE.")
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(AddArgand)
include(OpenBLAS)
include(PrecompiledHeaders)
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  include(Sanitize)
endif()

add_subdirectory(include/argand)
add_subdirectory(lib)
if(NOT ARGAND_WHEEL)
  add_subdirectory(tools)
  include(InstallArgand)
endif()
if(ARGAND_PYTHON OR ARGAND_WHEEL)
  add_subdirectory(python)
endif()
if(ARGAND_TESTS)
  add_subdirectory(test)
endif()
