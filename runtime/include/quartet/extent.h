// Addresses of the user's arrays. They are computed as integers, because a loop's description names elements
// that the loop itself may never reach, in arrays that may be null.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace quartet {

using Address = std::uintptr_t;

inline Address address_of(const volatile void* pointer) { return reinterpret_cast<Address>(pointer); }
// Clang converts no pointer to a restricted pointer into one to void.
template <class T>
Address address_of(T* const volatile __restrict* pointer) {
  return reinterpret_cast<Address>(pointer);
}

// The bytes in [begin, end). The default is empty, and neutral to add().
struct Extent {
  Address begin = ~Address{0};
  Address end = 0;

  constexpr Extent() = default;
  constexpr Extent(Address first, Address past) : begin(first), end(past) {}
  Extent(const volatile void* first, const volatile void* past)
      : begin(address_of(first)), end(address_of(past)) {}

  constexpr bool empty() const { return begin >= end; }
  constexpr std::size_t bytes() const { return empty() ? 0 : end - begin; }
  constexpr bool overlaps(Extent other) const {
    return (begin > other.begin ? begin : other.begin) < (end < other.end ? end : other.end);
  }
  // Grows to the smallest extent that holds both: their *hull*.
  constexpr void add(Extent other) {
    if (other.empty()) return;
    if (other.begin < begin) begin = other.begin;
    if (other.end > end) end = other.end;
  }
};

namespace detail {

template <template <class> class Expression, class T, class = void>
inline constexpr bool kValid = false;
template <template <class> class Expression, class T>
inline constexpr bool kValid<Expression, T, std::void_t<Expression<T>>> = true;

template <class T>
using DataCall = decltype(std::declval<const T&>().data());
template <class T>
using GetCall = decltype(std::declval<const T&>().get());
template <class T>
using BaseCall = decltype(std::declval<const T&>().base());
template <class T>
using SizeCall = decltype(std::declval<const T&>().size());
template <class T>
using CapacityCall = decltype(std::declval<const T&>().capacity());
template <class T>
using Subscript = decltype(std::declval<const T&>()[0]);
template <class T>
using ImagCall = decltype(std::declval<const T&>().imag());

template <class T>
inline constexpr bool kIsComplex = kValid<ImagCall, T>;

template <class T>
inline constexpr std::size_t kSizeOf = sizeof(std::conditional_t<std::is_void_v<T>, char, T>);

template <class Array>
auto first_element(const Array& array) {
  if constexpr (!std::is_class_v<Array>) {  // GCC does not count a __restrict pointer as a pointer
    return array;
  } else if constexpr (kValid<DataCall, Array>) {
    return array.data();
  } else if constexpr (kValid<GetCall, Array>) {  // a smart pointer
    return array.get();
  } else if constexpr (kValid<BaseCall, Array>) {  // a contiguous container's iterator
    return detail::first_element(array.base());
  } else if constexpr (kValid<Subscript, Array>) {  // std::valarray
    return array.size() > 0 ? __builtin_addressof(array[0]) : nullptr;
  } else {  // std::initializer_list
    return array.begin();
  }
}

template <class Array>
using ElementOf =
    std::remove_cv_t<std::remove_pointer_t<decltype(detail::first_element(std::declval<const Array&>()))>>;

template <class T>
T* pointer_to(Address address) {
  return reinterpret_cast<T*>(address);
}

}  // namespace detail

// The address of array[index].
template <class Array, class Index>
const detail::ElementOf<Array>* at(const Array& array, Index index) {
  using Element = detail::ElementOf<Array>;
  return detail::pointer_to<const Element>(address_of(detail::first_element(array)) +
                                           static_cast<Address>(index) * detail::kSizeOf<Element>);
}

// The address of a member of the object at `pointer`.
template <class T, class Object>
const T* field(Object* pointer, long byte_offset) {
  return detail::pointer_to<const T>(address_of(pointer) + static_cast<Address>(byte_offset));
}

// Reads a private member, as the user's own accessor would.
template <class T>
T peek(const T* address) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), address, sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  return value;
}

// All the storage of a container or an array. Of a pointer, only one element is known.
template <class Array>
Extent extent(const Array& array) {
  std::size_t elements = 1;
  if constexpr (std::is_array_v<Array>) {
    if constexpr (std::extent_v<Array> > 0) elements = std::extent_v<Array>;
  } else if constexpr (detail::kValid<detail::CapacityCall, Array>) {
    elements = static_cast<std::size_t>(array.capacity());
  } else if constexpr (detail::kValid<detail::SizeCall, Array>) {
    elements = static_cast<std::size_t>(array.size());
  }
  return {quartet::at(array, 0), quartet::at(array, elements)};
}
inline Extent extent(Extent known) { return known; }

// An object's own bytes.
template <class T>
Extent object(const T& value) {
  const Address begin = address_of(__builtin_addressof(value));
  return {begin, begin + sizeof(T)};
}

}  // namespace quartet
