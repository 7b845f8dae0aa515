# The plugin takes the pipelines without the linker.
add_argand_library(ArgandPipelines Pipelines.cpp LINK ArgandCodegen ArgandFromLinalg ArgandLowerComplex ArgandToLinalg)

add_argand_library(ArgandCompiler
  Compilation.cpp
  DTypes.cpp
  Fingerprint.cpp
  LibraryCalls.cpp
  Linker.cpp
  Lives.cpp
  OverflowChecks.cpp
  PlanWriter.cpp
  Pointwise.cpp
  SizeWriter.cpp
  SourceFile.cpp
  Sources.cpp
  Variants.cpp
  LINK ArgandPipelines ArgandRuntime ${ARGAND_LLD_LIBRARIES})
