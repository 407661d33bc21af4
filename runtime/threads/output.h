// Stores a kernel's results for a loop that does nothing else with them.
#pragma once

#include "runtime/loop/loop.h"
#include "runtime/support/parts.h"

namespace quartet::detail {

// Whether so many bytes do not fit in the last cache beside as many others.
bool outgrows_cache(std::size_t bytes);

class Output {
 public:
  Output(const Loop& loop, std::size_t matrix_bytes);

  void store(Range rows, const void* results) const;
  // Each thread calls this after its last store.
  void flush() const;

 private:
  Address first_;
  std::size_t element_size_;
  bool streams_;
  void (*store_)(void* to, const void* results, long count);
};

}  // namespace quartet::detail
