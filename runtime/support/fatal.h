// How the runtime stops a program.
#pragma once

#include <string>

namespace quartet::detail {

// Prints the message as an error and ends the process with a non-zero status.
[[noreturn]] void fatal(const std::string& message);

// Unless null, it stands in for fatal(), and does not return either.
inline void (*fatal_handler)(const std::string& message) = nullptr;

// "file:line".
std::string location(const char* file, int line);

}  // namespace quartet::detail
