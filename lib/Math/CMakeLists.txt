add_argand_library(ArgandMath Formulas.cpp Integers.cpp Order.cpp Real.cpp)
