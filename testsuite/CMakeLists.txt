find_package(GTest REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_custom_target(unit_tests)

# One executable for each area of the runtime, in build/unit. Building them takes far longer than running them,
# so they are hardly optimised, and share the precompiled header of the first.
function(quartet_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -Og)
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gtest_main rapidcheck OpenMP::OpenMP_CXX)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
  add_dependencies(unit_tests ${name})
  get_property(first GLOBAL PROPERTY QUARTET_FIRST_UNIT_TEST)
  if(first)
    target_precompile_headers(${name} REUSE_FROM ${first})
  else()
    target_precompile_headers(${name} PRIVATE
      <algorithm> <complex> <functional> <memory_resource> <numeric> <random> <span> <thread> <gtest/gtest.h>)
    set_property(GLOBAL PROPERTY QUARTET_FIRST_UNIT_TEST ${name})
  endif()
endfunction()

# For a unit test that sees LLVM's headers.
function(quartet_test_beside_llvm name)
  # Debian's libc++abi puts a cxxabi.h among them, which clashes with libstdc++.
  target_compile_definitions(${name} PRIVATE GTEST_HAS_CXXABI_H_=0)
  # The shared header was compiled with other flags.
  set_target_properties(${name} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endfunction()

file(GLOB areas CONFIGURE_DEPENDS unit/*/CMakeLists.txt)
foreach(area ${areas})
  get_filename_component(folder ${area} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
