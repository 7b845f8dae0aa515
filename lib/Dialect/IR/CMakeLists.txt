add_argand_library(ArgandDialect
  CoreOps.cpp
  Dialect.cpp
  ElementwiseOps.cpp
  IndexingOps.cpp
  KernelBodyOps.cpp
  KernelOps.cpp
  LayoutOps.cpp
  RepetitionOps.cpp
  Rules.cpp
  SizeOps.cpp
  Symbols.cpp
  Syntax.cpp
  Types.cpp
  LINK ArgandMath ArgandShape)
