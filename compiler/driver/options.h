// Quartet's own options: one table for all commands.
#pragma once

#include <cstdint>
#include <string>

#include "compiler/driver/words.h"
#include "compiler/translator.h"

namespace quartet::driver {

enum class Command : std::uint8_t { cxx, translate, inspect, none };

struct Settings {
  compiler::Options translation;
  std::string cxx;  // the back end, if not $QUARTET_CXX
  std::string output = "-";
  std::string build_folder;
  bool json = false;
  bool help = false;
  bool version = false;
};

// Moves the command's options into `settings`, and returns the other words.
Words take_options(Command command, const Words& words, Settings& settings);

// The "Options:" part of the command's --help.
std::string describe_options(Command command);

}  // namespace quartet::driver
