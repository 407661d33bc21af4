// Packing visits a matrix's entries out of order, which hides their order in memory from the hardware.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quartet/extent.h"
#include "runtime/simd/buffer.h"

namespace quartet::formats {

// Prefetches an array in order, a little at a time. It may run past the end.
class ReadAhead {
 public:
  ReadAhead(const void* array, std::size_t element_bytes, std::int64_t first)
      : element_bytes_(element_bytes), next_(address_of(array) + first * element_bytes), wanted_(next_) {}

  void advance(std::size_t elements) {
    for (wanted_ += elements * element_bytes_; next_ < wanted_; next_ += simd::kCacheLine)
      __builtin_prefetch(detail::pointer_to<const void>(next_), 0, 2);
  }

 private:
  std::size_t element_bytes_;
  Address next_, wanted_;
};

}  // namespace quartet::formats
