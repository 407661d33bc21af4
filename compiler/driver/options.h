// The options of quartet-c++ and `quartet translate`, which options.td lists.
#pragma once

#include "compiler/directives/options.h"
#include "compiler/driver/command_line.h"

namespace quartet::driver {

struct Settings {
  explicit Settings(const CommandLine& line);

  compiler::Options translation;
  std::string cxx;  // the host compiler, if not $QUARTET_CXX
  std::string cc;   // likewise $QUARTET_CC
  Words launcher;
  std::string architecture;  // of --offload, if it names one
  std::string output = "-";
  std::string build_folder;
  bool has_static_runtime;
};

OptionSet compiler_options();
OptionSet translate_options();

// These check the values that other commands take too. For `auto`, a name is empty.
std::string parse_format(const std::string& name);
std::string parse_enumeration(const std::string& name);
Words parse_distribution(const std::string& text);
Words parse_mesh(const std::string& text);

// For --help: what F and E may be.
std::string list_strategies();

}  // namespace quartet::driver
