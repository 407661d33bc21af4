#include "runtime/simd/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace quartet::simd {
namespace {

class AlignedMemory final : public std::pmr::memory_resource {
  static std::align_val_t alignment_for(std::size_t bytes, std::size_t alignment) {
    return std::align_val_t{std::max(alignment, bytes >= kHugePage ? kHugePage : kCacheLine)};
  }

  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    void* block = ::operator new(bytes, alignment_for(bytes, alignment));
    // Only advice: where it is refused, small pages serve.
    if (bytes >= kHugePage) madvise(block, bytes, MADV_HUGEPAGE);
    return block;
  }

  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
    ::operator delete(block, alignment_for(bytes, alignment));
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

std::pmr::memory_resource& aligned_memory() {
  // Never destroyed, because a user's static quartet::Hold may free its buffers after this file's statics.
  static auto* const memory = new AlignedMemory;
  return *memory;
}

}  // namespace quartet::simd
