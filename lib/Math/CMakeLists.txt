add_argand_library(ArgandMath
  Exponential.cpp
  Formulas.cpp
  Integers.cpp
  Inverse.cpp
  Order.cpp
  Polar.cpp
  Real.cpp)
