find_package(GTest REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# One executable for each area of the runtime, in build/unit.
function(quartet_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -O1)
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gtest_main rapidcheck OpenMP::OpenMP_CXX)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
endfunction()

file(GLOB areas CONFIGURE_DEPENDS unit/*/CMakeLists.txt)
foreach(area ${areas})
  get_filename_component(folder ${area} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
