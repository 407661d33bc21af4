// Building the companion of a C source: see compiler/c/splitter.h.
#pragma once

#include "compiler/driver/host_compiler.h"

namespace quartet::driver {

// Writes the text to a temporary file, and returns the arguments that compile it as its C source is compiled.
Words companion_command(const Arguments& arguments, const std::string& source, const std::string& text);

// Puts the companion's object into that of its source, since a build expects one.
void merge_objects(const HostCompiler& host, const std::string& object, const std::string& companion);

}  // namespace quartet::driver
