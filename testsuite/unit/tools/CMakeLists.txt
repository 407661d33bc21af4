if(NOT QUARTET_BUILD_COMPILER)
  return()
endif()
quartet_unit_test(ranking_test SOURCES ranking_test.cpp LIBRARIES quartet_compare)
# The commands bring their own optimisation level, which the shared header was not compiled with.
set_target_properties(ranking_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
# Debian's libc++abi puts a cxxabi.h among LLVM's headers, which clashes with libstdc++.
target_compile_definitions(ranking_test PRIVATE GTEST_HAS_CXXABI_H_=0)
