quartet_unit_test(device_test SOURCES slices_test.cpp LIBRARIES quartet_matrix quartet_runtime)
# The kernels' loop hints are Clang's.
target_compile_options(device_test PRIVATE -Wno-unknown-pragmas)
