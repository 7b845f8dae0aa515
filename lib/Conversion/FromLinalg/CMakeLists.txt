add_argand_library(ArgandFromLinalg
  Combiners.cpp
  Prepare.cpp
  RaiseLinalg.cpp
  RaiseScalars.cpp
  RaiseSizes.cpp
  RaiseStructuredOps.cpp
  RaiseTensorOps.cpp
  TensorBuilder.cpp
  LINK ArgandLowerComplex)
