#pragma once

#include "quartet/hold.h"

namespace quartet::bench {

// What `#pragma sparse hold(array) format(F)` becomes before a loop of very many steps. A null format is
// auto.
template <class Array>
Hold long_hold(const Array& array, const char* format = nullptr) {
  return Hold(HoldSite{.file = __FILE__, .line = __LINE__, .format = format, .foreseen_runs = 1'000'000},
              array);
}

}  // namespace quartet::bench
