// The memory that a statement may write, as expressions that can be evaluated just before it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/summary/summary.h"

namespace quartet::compiler {

inline constexpr const char* kAnywhere = "quartet::kAnywhere";

struct WrittenExtents {
  std::vector<std::string> extents;
  // False if some extent is only one element of an array that is written further on.
  bool is_complete = true;

  bool is_anywhere() const { return extents.size() == 1 && extents[0] == kAnywhere; }
};

WrittenExtents find_written_extents(const Summary& summary,
                                    const std::function<bool(const Access&)>& is_wanted = {});

// Every byte that a read or a write may touch, whether or not it could be part of a matrix. On ranks they
// depend on no branch, as only the root may take it.
std::vector<std::string> find_touched_extents(const Summary& summary, const Access& access, bool on_ranks);

// The storage that an object owns: its vectors, its arrays, and what its pointers lead to if `with_pointers`.
WrittenExtents find_owned_extents(Terms& terms, Term object, bool with_pointers);

}  // namespace quartet::compiler
