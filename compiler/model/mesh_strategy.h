// How a loop runs on a mesh: which loops enumerate its rows and its entries, and how they are optimised.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/model/forall.h"
#include "compiler/source/loop_text.h"

namespace quartet::compiler {

// A clause or an option that cannot serve a loop.
struct Unserved {
  std::string name;
  Refusal why;  // at the clause
};

struct MeshStrategy {
  enum class Rows : std::uint8_t { global, local, dense_table, full, full_or_table };
  enum class Entries : std::uint8_t { as_written, quartet, sparse_table, local_crs };
  // Of a dense loop that stands between the rows and the entries, as in sparse x dense.
  enum class Interchange : std::uint8_t { none, outside_rows, inside_entries };

  Unserved unserved;  // if there is one, nothing else is valid

  Mapping mapping;
  Rows rows = Rows::full;
  Entries entries = Entries::as_written;
  bool groups_indirections = false;
  Interchange interchange = Interchange::none;
  int dense_loop = kNoLoop;
  LoopText entry_text, dense_text;
  // Where the user's statements read an entry's column and value, if they need nothing else of it.
  std::vector<ItemRange> column_texts, value_texts;
  bool runs_on_data() const { return !column_texts.empty(); }

  bool splits_entries = false;
  bool is_column_compressed = false;
  bool needs_no_turns = false;
  bool has_part_for_each_row = false;
};

// The description must have been made with `wants_nest`.
MeshStrategy choose_mesh_strategy(const Forall& forall, const LoopDescription& model, const Mapping& mapping);

}  // namespace quartet::compiler
