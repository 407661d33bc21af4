quartet_unit_test(formats_test SOURCES formats_test.cpp problem.cpp regu2d_test.cpp shapes.cpp simd_test.cpp
                  LIBRARIES quartet_runtime)
