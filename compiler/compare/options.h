// What `quartet compare` is asked for. options.td lists the options.
#pragma once

#include <optional>

#include "compiler/driver/command_line.h"

namespace quartet::compare {

using driver::Words;

struct Options {
  Options(const driver::CommandLine& line, Words flags);

  // The built-in product checks itself, and has no plain build.
  bool is_built_in() const { return sources.empty(); }

  Words sources;
  Words matrices;
  Words compiler_flags;
  std::string cxx;
  Words formats, enumerations, distributions, meshes;  // an empty word stands for auto
  std::vector<int> threads, ranks;
  std::string offload;  // the option to pass on to quartet-c++
  int rounds = 3;
  std::optional<double> timeout;
  bool ignores_output;
  std::string json, csv, html;
};

driver::OptionSet compare_options();

}  // namespace quartet::compare
