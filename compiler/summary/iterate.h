// Runs a loop on the machine once for all its iterations.
#pragma once

#include <functional>
#include <vector>

#include "compiler/summary/machine.h"

namespace quartet::compiler {

// A path that has left its place, and waits for the statement that it jumps to.
struct Jump {
  enum class Kind : std::uint8_t { next_iteration, out_of_loop, out_of_function, to_label };

  Kind kind;
  State state;
  clang::SourceRange where;
  const void* label = nullptr;
};

// Removes the jumps from index `first` on that `lands` accepts, and joins them to the machine's state.
void land(Machine& machine, std::vector<Jump>& jumps, std::size_t first,
          const std::function<bool(const Jump&)>& lands);

struct LoopParts {
  clang::SourceRange range;
  bool is_in_helper = false;
  std::function<void()> start;
  std::function<Term()> condition;
  std::function<void()> body;
  std::function<void()> advance;
};

void iterate(Machine& machine, Summary& summary, std::vector<Jump>& jumps, const LoopParts& parts);

}  // namespace quartet::compiler
