quartet_unit_test(engine_test
  SOURCES describe_test.cpp fixture.cpp hold_test.cpp loops.cpp overlap_test.cpp partials_test.cpp product_test.cpp
          kernel_test.cpp plan_test.cpp sweep_test.cpp
  LIBRARIES quartet_runtime)
