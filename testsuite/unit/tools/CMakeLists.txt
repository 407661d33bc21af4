if(NOT QUARTET_BUILD_COMPILER)
  return()
endif()
quartet_unit_test(ranking_test SOURCES ranking_test.cpp LIBRARIES quartet_compare)
# The commands bring their own optimisation level, which the shared header was not compiled with.
set_target_properties(ranking_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
