// Building for a device, which takes the clang++ that Quartet itself is built on.
#pragma once

#include <string>

#include "compiler/driver/arguments.h"

namespace quartet::driver {

// An *architecture* is x86-64, or a list of GPUs' with commas between.

// With `native` replaced. Throws Failure unless --offload takes it.
std::string checked_architecture(const std::string& name);

// That of the GPU which is present, else that of LLVM's x86-64 device.
std::string present_architecture();

// That which the objects and archives of a link were built for. Empty if they have no device code.
std::string architecture_of_inputs(const Arguments& arguments);

// Throws Failure unless the CUDA toolkit that clang++ will use can compile for it.
void require_toolkit(const Arguments& arguments, const std::string& architecture);

// The command line with what clang++ needs to compile and link for an architecture.
Words with_offloading(Arguments arguments, const std::string& architecture);

}  // namespace quartet::driver
