add_executable(quartet quartet.cpp translate.cpp inspect.cpp)
add_option_table(quartet inspect_options.td)
target_link_libraries(quartet PRIVATE quartet_annotate quartet_compare)

add_library(quartet_drop_in STATIC drop_in.cpp)
target_link_libraries(quartet_drop_in PUBLIC quartet_driver)
add_executable(quartet-c++ quartet_cxx.cpp)
target_link_libraries(quartet-c++ PRIVATE quartet_drop_in)
add_dependencies(quartet-c++ quartet_matrix quartet_runtime quartet_shared)

add_executable(quartet-cc quartet_cc.cpp)
target_link_libraries(quartet-cc PRIVATE quartet_drop_in)
add_dependencies(quartet-cc quartet-c++)
