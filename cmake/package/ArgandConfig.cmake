# find_package(Argand [COMPONENTS <name>...]). The default component is Runtime.
#
# A component is a file Argand<name>.cmake beside this one. It finds its own dependencies, so that
# a project needs only those of what it asks for, and then sets Argand_<name>_FOUND.

if(NOT Argand_FIND_COMPONENTS)
  set(Argand_FIND_COMPONENTS Runtime)
  set(Argand_FIND_REQUIRED_Runtime TRUE)
endif()

foreach(_argand_component IN LISTS Argand_FIND_COMPONENTS)
  set(Argand_${_argand_component}_FOUND FALSE)
  set(Argand_NOT_FOUND_MESSAGE "This installation has no component ${_argand_component}.")
  include("${CMAKE_CURRENT_LIST_DIR}/Argand${_argand_component}.cmake" OPTIONAL)
  if(Argand_FIND_REQUIRED_${_argand_component} AND NOT Argand_${_argand_component}_FOUND)
    set(Argand_FOUND FALSE)
    return()
  endif()
endforeach()
unset(Argand_NOT_FOUND_MESSAGE)
