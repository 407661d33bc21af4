add_library(quartet_pictures STATIC charts.cpp owners.cpp spy.cpp svg.cpp text.cpp)
target_link_libraries(quartet_pictures PUBLIC quartet_driver quartet_matrix quartet_runtime)
# It visits every entry.
set_source_files_properties(spy.cpp PROPERTIES COMPILE_OPTIONS -O1)
