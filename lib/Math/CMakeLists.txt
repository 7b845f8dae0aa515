add_argand_library(ArgandMath Formulas.cpp Real.cpp)
