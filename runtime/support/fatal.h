// How the runtime stops a program.
#pragma once

#include <string>

namespace quartet::detail {

// Prints the message as an error and ends the process with a non-zero status.
[[noreturn]] void fatal(const std::string& message);

// "file:line".
std::string location(const char* file, int line);

}  // namespace quartet::detail
