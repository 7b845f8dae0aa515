foreach(tool argand-opt argand-compile)
  add_executable(${tool} ${tool}/${tool}.cpp)
endforeach()
target_link_libraries(argand-opt PRIVATE ArgandPipelines)
target_link_libraries(argand-compile PRIVATE ArgandCompiler)

add_executable(argand-run argand-run/argand-run.cpp argand-run/Npy.cpp argand-run/Options.cpp)
target_link_libraries(argand-run PRIVATE ArgandSimulator)

add_library(ArgandPlugin MODULE plugin/ArgandPlugin.cpp)
set_target_properties(ArgandPlugin PROPERTIES PREFIX "")
target_link_libraries(ArgandPlugin PRIVATE ArgandPipelines)
