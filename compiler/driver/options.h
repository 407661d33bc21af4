// Quartet's own options: one table for all commands.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/words.h"
#include "compiler/translator.h"

namespace quartet::driver {

enum class Command : std::uint8_t { cxx, translate, compare, inspect, none };

// What `quartet compare` is asked for. In the first four, an empty word stands for auto.
struct Comparison {
  Words formats, enumerations, distributions, meshes;
  std::vector<int> threads, ranks;
  std::string offload;  // the option to pass on to quartet-c++
  int rounds = 3;
  std::optional<double> timeout;
  bool ignores_output = false;
  std::string json, csv, html;
};

struct Settings {
  compiler::Options translation;
  std::string cxx;           // the back end, if not $QUARTET_CXX
  std::string architecture;  // of --offload, if it names one
  std::string output = "-";
  std::string build_folder;
  Comparison comparison;
  std::string picture;  // where to write a spy plot
  bool has_static_runtime = false;
  bool json = false;
  bool all_trees = false;
  bool help = false;
  bool version = false;
};

// Moves the command's options into `settings`, and returns the other words.
Words take_options(Command command, const Words& words, Settings& settings);

// The "Options:" part of the command's --help.
std::string describe_options(Command command);

}  // namespace quartet::driver
