# ArgandStaticLLVM: LLVM, MLIR and lld as archives, with only the X86 and NVPTX targets.
#
# Debian's CMake targets for these archives depend on the shared LLVM and on libz3. So this names
# the files instead, all of them, and the linker takes the members that are used.

file(GLOB archives ${LLVM_LIBRARY_DIR}/libLLVM*.a ${LLVM_LIBRARY_DIR}/libMLIR*.a)
foreach(name MLIRIR LLVMCore lldCommon lldELF z zstd)
  find_library(ARGAND_ARCHIVE_${name} lib${name}.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
  list(APPEND archives ${ARGAND_ARCHIVE_${name}})
endforeach()
list(REMOVE_DUPLICATES archives)

# lld registers every target that LLVM was built with. Empty functions keep the others out.
set(other_targets ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM other_targets X86 NVPTX)
set(stubs)
foreach(target IN LISTS other_targets)
  foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser Disassembler)
    string(APPEND stubs "void LLVMInitialize${target}${part}(void) {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/OtherTargets.c CONTENT "${stubs}")

add_library(ArgandStaticLLVM INTERFACE)
target_sources(ArgandStaticLLVM INTERFACE ${PROJECT_BINARY_DIR}/OtherTargets.c)
target_link_libraries(ArgandStaticLLVM INTERFACE -Wl,--start-group ${archives} -Wl,--end-group)
