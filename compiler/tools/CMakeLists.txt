add_executable(quartet quartet.cpp translate.cpp inspect.cpp)
add_option_table(quartet inspect_options.td)
target_link_libraries(quartet PRIVATE quartet_annotate quartet_compare)

add_executable(quartet-c++ quartet_cxx.cpp)
target_link_libraries(quartet-c++ PRIVATE quartet_driver)
add_dependencies(quartet-c++ quartet_matrix quartet_runtime quartet_shared)
