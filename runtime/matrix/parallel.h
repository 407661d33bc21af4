#pragma once

#include <atomic>
#include <cstdint>
#include <exception>

#include "quartet/team.h"

namespace quartet::matrix {

// Calls `work(item)` for each item in [0, items), on whichever thread is free. Unlike Team::for_each, it lets
// the work throw: items not yet begun are dropped, and the caller gets the exception.
template <class Work>
void share_out(const Team& team, std::int64_t items, const Work& work) {
  std::atomic<std::int64_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  team.run([&](int, int) {
    try {
      for (std::int64_t item = next++; item < items && !failed; item = next++) work(item);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace quartet::matrix
