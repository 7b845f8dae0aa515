# The build type Sanitize, which needs Clang. It has ASan, UBSan and assertions, and also the
# coverage that guides libFuzzer, so that the tests and the fuzzers share their objects.

set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -O1 -gline-tables-only -fno-omit-frame-pointer)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})

# A host that is not instrumented, such as mlir-opt, needs this to load the plugin.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-x86_64.so
  OUTPUT_VARIABLE ARGAND_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)

# Debian's MLIR has no assertions, and two kinds of source must agree with it. A pass's statistics
# have another layout with them. And a pass may make a type that overflows, and report it later.
function(argand_drop_assertions)
  get_property(libraries GLOBAL PROPERTY ARGAND_LIBRARIES)
  set(sources
    lib/Codegen/Fusion/Fuse.cpp
    lib/Dialect/IR/Types.cpp
    lib/Dialect/Transforms/CheckSizes.cpp)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
  set_source_files_properties(${sources} TARGET_DIRECTORY ${libraries}
    PROPERTIES COMPILE_DEFINITIONS NDEBUG SKIP_PRECOMPILE_HEADERS ON)
endfunction()
cmake_language(DEFER CALL argand_drop_assertions)
