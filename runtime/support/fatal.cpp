#include "runtime/support/fatal.h"

#include <cstdio>
#include <cstdlib>

namespace quartet::detail {

void fatal(const std::string& message) {
  if (fatal_handler != nullptr) fatal_handler(message);
  std::fflush(nullptr);
  std::fprintf(stderr, "quartet: error: %s\n", message.c_str());
  // Other threads may be running, so exit handlers must not.
  std::_Exit(EXIT_FAILURE);
}

std::string location(const char* file, int line) { return std::string(file) + ":" + std::to_string(line); }

}  // namespace quartet::detail
