add_argand_library(ArgandTransforms
  CheckSizes.cpp
  Decompose.cpp
  FormulaPatterns.cpp
  FunctionBuilder.cpp
  FunctionBuilderLayout.cpp
  LowerComplex.cpp
  LINK ArgandDialect)
