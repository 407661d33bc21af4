if(NOT QUARTET_BUILD_COMPILER)
  return()
endif()
quartet_unit_test(invariant_test SOURCES invariant_test.cpp LIBRARIES quartet_compiler)
