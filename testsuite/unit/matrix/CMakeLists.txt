find_package(LibArchive REQUIRED)
quartet_unit_test(matrix_test
  SOURCES binary_test.cpp containers_test.cpp generators_test.cpp graphs_test.cpp harwell_boeing_test.cpp
          matlab_test.cpp matrix_market_test.cpp support.cpp
  LIBRARIES quartet_matrix quartet_runtime LibArchive::LibArchive ${MATIO_LIBRARY})
target_compile_definitions(matrix_test PRIVATE "QUARTET_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
