// Finds a command's own options among its words.
#pragma once

#include <algorithm>

#include "compiler/driver/words.h"
#include "llvm/Option/Option.h"

namespace quartet::driver {

struct CommandLine {
  struct Option {
    unsigned id;
    std::string name, value;  // the name has its dashes
  };

  bool has(unsigned id) const { return std::ranges::count(options, id, &Option::id) > 0; }
  // Empty if the option is not given.
  std::string last(unsigned id) const;

  std::vector<Option> options;
  Words others;  // operands, and options that the table lacks
  bool wants_help = false, wants_version = false;
};

// The options that one command takes.
struct OptionSet {
  CommandLine parse(const Words& words) const;
  void print_help(const std::string& usage, const std::string& summary) const;

  const llvm::opt::OptTable& table;
  unsigned visibility = llvm::opt::DefaultVis;
  std::string notes = {};  // end the help
};

}  // namespace quartet::driver
