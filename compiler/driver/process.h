// Child processes and temporary files. Neither outlives the command, even if a signal ends it.
#pragma once

#include <optional>
#include <string>

#include "compiler/driver/words.h"

namespace quartet::driver {

// Where a child's output goes, if not where ours does.
struct Redirects {
  std::optional<std::string> out;
  std::optional<std::string> errors;
};

// Runs a program, looked up on PATH, and returns its exit status.
int run(const Words& command, const Redirects& redirects = {});

// The path for a temporary file with this name, alone in a folder of its own.
std::string temporary_path(const std::string& name);

void remove_temporaries();

}  // namespace quartet::driver
