add_subdirectory(Shape)
add_subdirectory(Math)
add_subdirectory(Dialect/IR)
add_subdirectory(Dialect/Transforms)
