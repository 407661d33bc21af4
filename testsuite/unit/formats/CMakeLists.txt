quartet_unit_test(formats_test SOURCES blocks_test.cpp dag_test.cpp formats_test.cpp generated.cpp hicamp_test.cpp
                                       mixed_test.cpp problem.cpp regu2d_test.cpp shapes.cpp simd_test.cpp slices_test.cpp
                  LIBRARIES quartet_runtime quartet_matrix)
# The loop hints of a warp's product are Clang's.
target_compile_options(formats_test PRIVATE -Wno-unknown-pragmas)
