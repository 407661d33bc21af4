// quartet::Vector is std::vector. Under --mpi it is one of which each rank keeps only the part that its
// foralls use, until code outside a forall touches an element: see docs/ranks.md.
#pragma once

#include <vector>

#include "quartet/ranks.h"

#ifndef _QUARTET_MPI

namespace quartet {

template <class T>
using Vector = std::vector<T>;

}  // namespace quartet

#else

#include <cstddef>
#include <memory>
#include <type_traits>

#include "quartet/extent.h"

namespace quartet {
namespace detail {

// Smaller arrays are ordinary ones, as pages of their own would cost more than they save.
inline constexpr std::size_t kLeastPagedBytes = std::size_t{1} << 18;

// Zeroed pages, which take no memory until they are touched. Throws std::bad_alloc.
void* reserve_pages(std::size_t bytes);
void release_pages(void* pages) noexcept;
// Each acts on the elements at the start of such pages, and touches only this rank's part.
void fill_pages(void* pages, std::size_t count, const void* value, std::size_t value_bytes);
// False, with nothing done, if `from` is whole.
bool copy_pages(void* to, const void* from, std::size_t bytes);

template <class T>
constexpr bool is_paged(std::size_t count) {
  return ((std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) || kIsComplex<T>) &&
         count >= kLeastPagedBytes / sizeof(T);
}

// An element that is made from this keeps the bytes that are there.
template <class T>
struct Untouched {
  operator T() const { return T(); }
};

template <class T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <class Other>
  PageAllocator(const PageAllocator<Other>& /*other*/) {}

  static T* allocate(std::size_t count) {
    return is_paged<T>(count) ? static_cast<T*>(reserve_pages(count * sizeof(T)))
                              : std::allocator<T>().allocate(count);
  }
  static void deallocate(T* data, std::size_t count) {
    is_paged<T>(count) ? release_pages(data) : std::allocator<T>().deallocate(data, count);
  }
  template <class Source, class = std::enable_if_t<std::is_same_v<Source, Untouched<T> > > >
  static void construct(T* /*place*/, const Source& /*untouched*/) {}

  bool operator==(const PageAllocator& /*other*/) const { return true; }
  bool operator!=(const PageAllocator& /*other*/) const { return false; }
};

}  // namespace detail

template <class T>
class Vector : public std::vector<T, detail::PageAllocator<T> > {
  using Base = std::vector<T, detail::PageAllocator<T> >;
  static constexpr bool kMayBePaged = detail::is_paged<T>(~std::size_t{0});

 public:
  using Base::Base;
  using Base::operator=;

  Vector() = default;
  explicit Vector(std::size_t count) {
    if (!claim(count)) this->resize(count);
  }
  Vector(std::size_t count, const T& value) {
    if (!claim(count)) {
      this->assign(count, value);
    } else if constexpr (kMayBePaged) {
      detail::fill_pages(this->data(), count, &value, sizeof(T));
    }
  }
  Vector(const Vector& other) : Base() {
    claim(other.size());
    *this = other;
  }
  Vector(Vector&&) noexcept = default;
  Vector& operator=(Vector&&) noexcept = default;
  ~Vector() = default;

  Vector& operator=(const Vector& other) {
    if constexpr (kMayBePaged) {
      if (this->capacity() == 0) claim(other.size());
      if (this != &other && this->size() == other.size() && detail::is_paged<T>(other.size()) &&
          detail::copy_pages(this->data(), other.data(), other.size() * sizeof(T)))
        return *this;
    }
    Base::operator=(other);
    return *this;
  }

 private:
  // Gives an empty vector that many zeros on untouched pages. False, with nothing done, if they are too few.
  bool claim(std::size_t count) {
    if constexpr (kMayBePaged) {
      if (!detail::is_paged<T>(count)) return false;
      this->reserve(count);
      const auto* const untouched = reinterpret_cast<const detail::Untouched<T>*>(this->data());
      this->assign(untouched, untouched + count);
    }
    return kMayBePaged;
  }
};

}  // namespace quartet

#endif
