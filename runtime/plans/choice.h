// What `auto` chooses for a matrix, and why.
#pragma once

#include <string>
#include <string_view>

#include "runtime/formats/format.h"

namespace quartet::detail {

struct Choice {
  const formats::Format* format = nullptr;  // null if no copy would beat the user's own arrays
  formats::Cost cost;
  std::string reason;
  int threads = 1;           // for a copy
  double in_place_time = 0;  // in the nanoseconds of a forecast

  std::string_view name() const { return format != nullptr ? format->name : "csr"; }
  // The time that a packed run saves, in in-place runs.
  double saving() const { return 1 - cost.run; }
};

// The choice for a matrix that is used often enough to repay packing.
Choice choose_format(const formats::MatrixView& matrix, int threads);

}  // namespace quartet::detail
