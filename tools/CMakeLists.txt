foreach(tool argand-opt argand-compile)
  add_executable(${tool} ${tool}/${tool}.cpp)
endforeach()
target_link_libraries(argand-opt PRIVATE ArgandPipelines)
target_link_libraries(argand-compile PRIVATE ArgandCompiler)

add_library(ArgandPlugin MODULE plugin/ArgandPlugin.cpp)
set_target_properties(ArgandPlugin PROPERTIES PREFIX "")
target_link_libraries(ArgandPlugin PRIVATE ArgandPipelines)
