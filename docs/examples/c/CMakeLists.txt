cmake_minimum_required(VERSION 3.20)
project(Rotate LANGUAGES C)

find_package(Argand REQUIRED)
add_executable(rotate rotate.c)
target_link_libraries(rotate PRIVATE Argand::Runtime)
