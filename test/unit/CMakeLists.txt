find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(ArgandUnitTests ${sources})
target_link_libraries(ArgandUnitTests PRIVATE ArgandCompiler ArgandSimulator GTest::gtest_main)
