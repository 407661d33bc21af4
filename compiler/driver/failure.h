// How a command gives up.
#pragma once

#include <stdexcept>

#include "compiler/driver/words.h"

namespace quartet::driver {

// Printed as "PLACE: error: MESSAGE". With no place, the command's name stands there.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message, std::string place = {})
      : std::runtime_error(message), place_(std::move(place)) {}

  const std::string& place() const { return place_; }

 private:
  std::string place_;
};

// A compiler failed, and has said why.
struct AlreadyReported : std::exception {};

// Calls `body` with the arguments, prints what it throws, removes temporary files, and returns the exit
// status.
int run_command(const char* name, int argc, char** argv, int (*body)(const Words&));

}  // namespace quartet::driver
