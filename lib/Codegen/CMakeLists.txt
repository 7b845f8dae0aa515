add_argand_library(ArgandCodegen
  Cost.cpp
  EmitAccess.cpp
  EmitIndex.cpp
  EmitIndirect.cpp
  EmitPieces.cpp
  EmitSort.cpp
  EmitTotals.cpp
  Emitter.cpp
  HostValues.cpp
  Indexing.cpp
  LLVMBackend.cpp
  RarePaths.cpp
  ScalarLowering.cpp
  Transposes.cpp
  CPU/ConvertToLLVM.cpp
  CPU/CPUEmitter.cpp
  CPU/EmitFolds.cpp
  CPU/EmitKernels.cpp
  CPU/EmitScans.cpp
  CPU/EmitTiles.cpp
  CPU/Sleef.cpp
  CPU/Target.cpp
  Fusion/Canonicalize.cpp
  Fusion/Estimates.cpp
  Fusion/Fuse.cpp
  Fusion/IterationSpace.cpp
  Fusion/KernelBuilder.cpp
  Fusion/KernelSizes.cpp
  Fusion/Memory.cpp
  Fusion/Naming.cpp
  Fusion/Partition.cpp
  Fusion/Recipes.cpp
  Fusion/Reductions.cpp
  Fusion/Refiner.cpp
  Fusion/Sharing.cpp
  Fusion/Traversal.cpp
  Fusion/WideJoins.cpp
  Fusion/WriteBack.cpp
  GPU/ConvertToNVVM.cpp
  GPU/EmitKernels.cpp
  GPU/EmitTeams.cpp
  GPU/EmitTiles.cpp
  GPU/GPUEmitter.cpp
  GPU/SerializePTX.cpp
  LINK ArgandTransforms)

if(ARGAND_LIBDEVICE)
  set_source_files_properties(GPU/SerializePTX.cpp PROPERTIES
    COMPILE_DEFINITIONS ARGAND_LIBDEVICE="${ARGAND_LIBDEVICE}"
    OBJECT_DEPENDS ${ARGAND_LIBDEVICE})
endif()
