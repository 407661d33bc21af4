// Memory for arrays that kernels stream through.
#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>
#include <type_traits>

namespace quartet::simd {

inline constexpr std::size_t kCacheLine = 64;
inline constexpr std::size_t kHugePage = std::size_t{2} << 20;

constexpr std::size_t in_whole_lines(std::size_t bytes) {
  return (bytes + kCacheLine - 1) / kCacheLine * kCacheLine;
}

// Aligns to a cache line, and puts large blocks on huge pages. Pages are left untouched, so each lands beside
// the thread that first writes it. Throws std::bad_alloc.
std::pmr::memory_resource& aligned_memory();

// An uninitialised array in aligned_memory().
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size)
      : data_(std::pmr::polymorphic_allocator<T>(&aligned_memory()).allocate(size), Release{size}) {}

  T* data() const { return data_.get(); }
  std::size_t size() const { return data_ ? data_.get_deleter().size : 0; }
  std::size_t bytes() const { return size() * sizeof(T); }
  std::span<T> span() const { return {data(), size()}; }
  T& operator[](std::size_t index) const { return data()[index]; }

  // Room for at least `wanted` elements, for reuse as scratch space. The contents may be lost.
  T* ensure(std::size_t wanted) {
    if (wanted > size()) {
      data_.reset();
      *this = Buffer(wanted + wanted / 4);
    }
    return data();
  }

 private:
  struct Release {
    std::size_t size;
    void operator()(T* data) const { aligned_memory().deallocate(data, size * sizeof(T), alignof(T)); }
  };

  std::unique_ptr<T, Release> data_;
};

}  // namespace quartet::simd
