#pragma once

#include <cstdio>
#include <cstdlib>

namespace quartet::fuzz {

// libFuzzer keeps the input of a run that aborts.
inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "does not hold: %s\n", property);
  std::abort();
}

}  // namespace quartet::fuzz
