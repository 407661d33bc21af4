// A row of the table of options.
#pragma once

#include <string>
#include <vector>

#include "compiler/driver/options.h"

namespace quartet::driver {

using Value = const std::string&;

struct Option {
  bool has_optional_value() const { return value_name.starts_with('['); }

  std::string name;
  std::vector<Command> commands;
  std::string value_name;  // empty if it takes no value, and "[=NAME]" if it may
  std::string help;
  void (*apply)(Settings&, Value);
};

// The rows that only `quartet compare` has.
std::vector<Option> comparison_options();

}  // namespace quartet::driver
