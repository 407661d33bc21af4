// What the command line says for all of a source's directives.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "compiler/directives/mapping.h"

namespace quartet::compiler {

struct Parsed;

enum class Stage : std::uint8_t { none, summary, model, decision, text };

struct Options {
  Stage dump = Stage::none;  // what to print of each loop, on the standard output
  bool explain = false;
  // The text goes straight to a compiler. Each generated line then counts as the line of its directive, so
  // that a breakpoint on a later line stops only in the user's own statement.
  bool pins_lines = false;
  bool mpi = false;
  bool offload = false;  // `device` is the default target
  // The format of loops with no format clause; empty for `auto`.
  std::string format;
  // For what a loop's clauses leave open.
  Mapping mapping;
  // If not empty, why no loop of the source may be analysed.
  std::string as_written;
  bool groups_indirections = true;
  bool interchanges_loops = true;
  // False under -fno-strict-aliasing, where arrays of different types may overlap too.
  bool strict_aliasing = true;
  // If it is set, a source is parsed even if it has no directive, and shown to this before it is translated.
  std::function<void(const Parsed&)> survey;
};

}  // namespace quartet::compiler
