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
// Makes them as they were when reserved.
void clear_pages(void* pages);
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
  explicit Vector(std::size_t count) { resize(count); }
  Vector(std::size_t count, const T& value) { assign(count, value); }
  Vector(const Vector& other) : Base() { *this = other; }
  Vector(Vector&&) noexcept = default;
  Vector& operator=(Vector&&) noexcept = default;
  ~Vector() = default;

  Vector& operator=(const Vector& other) {
    if constexpr (kMayBePaged) {
      if (this->size() != other.size()) claim(other.size());
      if (this != &other && detail::is_paged<T>(other.size()) &&
          detail::copy_pages(this->data(), other.data(), other.size() * sizeof(T)))
        return *this;
    }
    Base::operator=(other);
    return *this;
  }

  using Base::assign;
  void assign(std::size_t count, const T& value) {
    if constexpr (kMayBePaged) {
      const T kept = value;  // it may be an element
      if (claim(count)) return detail::fill_pages(this->data(), count, &kept, sizeof(T));
    }
    Base::assign(count, value);
  }

  void resize(std::size_t count) {
    if (!this->empty() || !claim(count)) Base::resize(count);
  }
  void resize(std::size_t count, const T& value) {
    this->empty() ? assign(count, value) : Base::resize(count, value);
  }

 private:
  // Makes it that many zeros on untouched pages. False, with nothing done, if they are too few.
  bool claim(std::size_t count) {
    if constexpr (kMayBePaged) {
      if (!detail::is_paged<T>(count)) return false;
      this->clear();
      count <= this->capacity() ? detail::clear_pages(this->data()) : this->reserve(count);
      const auto* const untouched = reinterpret_cast<const detail::Untouched<T>*>(this->data());
      Base::assign(untouched, untouched + count);
    }
    return kMayBePaged;
  }
};

}  // namespace quartet

#endif
