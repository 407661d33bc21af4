// Small things that only generated code needs.
#pragma once

#include <cstddef>
#include <type_traits>

#include "quartet/combine.h"
#include "quartet/extent.h"

// Generated code repeats the user's statements, whose warnings are given once, at the original.
// clang-format off
#define QUARTET_PRAGMA(text) _Pragma(#text)
#define QUARTET_IGNORE(warning) QUARTET_PRAGMA(GCC diagnostic ignored warning)
#define QUARTET_BEGIN_GENERATED                                                                               \
  QUARTET_PRAGMA(GCC diagnostic push) QUARTET_IGNORE("-Wpragmas") QUARTET_IGNORE("-Wunknown-warning-option")  \
  QUARTET_IGNORE("-Weverything") QUARTET_IGNORE("-Wshadow") QUARTET_IGNORE("-Wshadow=local")                  \
  QUARTET_IGNORE("-Wshadow=compatible-local") QUARTET_IGNORE("-Wunused-variable")                             \
  QUARTET_IGNORE("-Wunused-but-set-variable") QUARTET_IGNORE("-Wunused-parameter")                            \
  QUARTET_IGNORE("-Wunused-but-set-parameter") QUARTET_IGNORE("-Wunused-value") QUARTET_IGNORE("-Wconversion") \
  QUARTET_IGNORE("-Wsign-conversion") QUARTET_IGNORE("-Wfloat-conversion") QUARTET_IGNORE("-Wsign-compare")   \
  QUARTET_IGNORE("-Wfloat-equal") QUARTET_IGNORE("-Wuseless-cast") QUARTET_IGNORE("-Wdouble-promotion")       \
  QUARTET_IGNORE("-Wuninitialized") QUARTET_IGNORE("-Wmaybe-uninitialized") QUARTET_IGNORE("-Wtype-limits")   \
  QUARTET_IGNORE("-Wmisleading-indentation") QUARTET_IGNORE("-Wparentheses") QUARTET_IGNORE("-Waddress")      \
  QUARTET_IGNORE("-Wchar-subscripts") QUARTET_IGNORE("-Wint-in-bool-context") QUARTET_IGNORE("-Wunknown-pragmas")
#define QUARTET_END_GENERATED QUARTET_PRAGMA(GCC diagnostic pop)
// clang-format on

namespace quartet {

// Stands in for a type that cannot be named where the loop is.
template <std::size_t kSize>
struct Bytes {
  unsigned char bytes[kSize];
};

template <class T>
T& writable(const T* address) {
  return *const_cast<T*>(address);
}

// Passes on the result of an assignment, which a LatestMin or LatestMax must see.
template <class Total, class Strip, class T>
T& noted(Total& total, const Strip& strip, T& assigned) {
  total.note(strip, assigned);
  return assigned;
}

// The sum of the k-th row: a kernel's, or else what the user's own call returns.
template <class Strip, class Call>
auto folded(Strip& strip, int k, const Call& call) {
  decltype(call()) total{};
  if (strip.fold(LocalSum{}, total, k)) return total;
  total = call();
  strip.verify(total, k);
  return total;
}

// A value that is computed when it is first asked for, so never where the user's code would not compute it.
template <class Function>
class Lazy {
 public:
  explicit Lazy(Function function) : function_(function) {}

  // Inlined at each use, a chain of these would double in size with every link.
  __attribute__((noinline)) auto operator()() {
    if (!is_known_) value_ = function_();
    is_known_ = true;
    return value_;
  }

 private:
  Function function_;
  std::invoke_result_t<Function> value_{};
  bool is_known_ = false;
};

// The k-th element of a parameter pack.
template <std::size_t k, class First, class... Rest>
constexpr auto& nth(First&& first, Rest&&... rest) {
  if constexpr (k == 0) {
    return static_cast<std::remove_reference_t<First>&>(first);
  } else {
    return quartet::nth<k - 1>(rest...);
  }
}

// In elements of `to`.
template <class T>
long distance(const T* to, const volatile void* from) {
  return static_cast<long>(address_of(to) - address_of(from)) / static_cast<long>(sizeof(T));
}

// For a write whose address the translator cannot tell.
inline constexpr Extent kAnywhere(0, ~Address{0});

// Calls a function when its scope is left.
template <class Function>
class AtExit {
 public:
  explicit AtExit(Function function) : function_(function) {}
  AtExit(const AtExit&) = delete;
  AtExit& operator=(const AtExit&) = delete;
  ~AtExit() { function_(); }

 private:
  Function function_;
};

namespace detail {

template <class Range>
using BeginCall = decltype(std::declval<Range&>().begin());

// As std::fmin and std::fmax, for which even a NaN to start from gives way to a number.
template <bool kLeast>
struct NumberExtremum : FirstExtremum<kLeast> {
  template <class T>
  static void merge(T& total, const T& partial) {
    if (is_nan(total) || (!is_nan(partial) && Extremum<kLeast>::better(partial, total))) total = partial;
  }
};

}  // namespace detail

struct NumberMin : detail::NumberExtremum<true> {};
struct NumberMax : detail::NumberExtremum<false> {};

// Where a range-for starts.
template <class Range>
auto begin_of(Range& range) {
  if constexpr (std::is_array_v<Range>) {
    return &range[0];
  } else if constexpr (detail::kValid<detail::BeginCall, Range>) {
    return range.begin();
  } else {
    return begin(range);
  }
}

// Tells apart the instantiations of a template that need different code: size, and kind of number.
template <class T>
constexpr long kind_of() {
  using Plain = std::remove_cv_t<std::remove_reference_t<T>>;
  if constexpr (detail::kIsArithmetic<Plain>) {
    return 4 * sizeof(Plain) + (detail::is_real<Plain>() ? 1 : static_cast<Plain>(-1) < Plain{1} ? 2 : 3);
  } else {
    return 4 * sizeof(Plain);
  }
}

}  // namespace quartet
