quartet_kernel_source(kernels.cpp)
