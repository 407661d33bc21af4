add_library(quartet_annotate STATIC annotate.cpp choice.cpp insertion.cpp project.cpp shape.cpp survey.cpp)
add_option_table(quartet_annotate options.td)
target_link_libraries(quartet_annotate PUBLIC quartet_pictures)
