// How a loop runs on a mesh: which loops enumerate its rows and its entries, and how they are optimised.
#pragma once

#include <optional>
#include <string>

#include "compiler/directives/forall_syntax.h"
#include "compiler/directives/options.h"
#include "compiler/model/loop_model.h"
#include "compiler/source/loop_text.h"

namespace quartet::compiler {

struct MeshStrategy {
  enum class Rows : std::uint8_t { global, local, dense_table, full, full_or_table };
  enum class Entries : std::uint8_t { as_written, quartet, sparse_table, local_crs };
  // Of a dense loop that stands between the rows and the entries, as in sparse x dense.
  enum class Interchange : std::uint8_t { none, outside_rows, inside_entries };

  // If not empty, why the loop cannot be run as asked, and which clause asks it. Nothing else is then valid.
  std::string obstacle;
  const char* culprit = nullptr;
  clang::SourceLocation culprit_location;

  Mapping mapping;
  Rows rows = Rows::full;
  Entries entries = Entries::as_written;
  bool groups_indirections = false;
  Interchange interchange = Interchange::none;
  int dense_loop = kNoLoop;
  LoopText entry_text, dense_text;

  bool splits_entries = false;
  bool is_column_compressed = false;
  bool needs_no_turns = false;
  bool has_part_for_each_row = false;
};

struct LoopSource {
  const Summary& summary;
  const ForallSyntax& syntax;
  const Tokens& tokens;
};

// The model must have been built with `wants_nest`.
MeshStrategy choose_mesh_strategy(const LoopSource& source, const LoopModel& model, const Mapping& mapping,
                                  const Options& options);

// For --explain.
std::string describe(const MeshStrategy& strategy, const Summary& summary, const LoopModel& model);

}  // namespace quartet::compiler
