// The forms of loop that generated code names. `Kernel` is the generated class that holds the user's
// statements:
//
//   explicit Kernel(const Word* inputs)       rebuilds the user's variables
//   void operator()(Row<T>, Total<...>...)    runs the body for one row
//   T operator[](long column)                 the source of a product
//   T& operator()(long index)                 the target of a scatter, which has no body
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "quartet/device/totals.h"
#include "quartet/semiring.h"

namespace quartet::device {

// The bytes of one of the user's objects, from kLow to kHigh. Those that no input fills are zero.
template <long kLow, long kHigh>
class Image {
 public:
  QUARTET_DEVICE_INLINE void* address() { return bytes_ - kLow; }

  template <std::size_t kBytes>
  QUARTET_DEVICE_INLINE void put(long offset, Word number) {
    __builtin_memcpy(bytes_ + (offset - kLow), &number, kBytes);
  }
  QUARTET_DEVICE_INLINE void point(long offset, void* target) {
    __builtin_memcpy(bytes_ + (offset - kLow), static_cast<const void*>(&target), sizeof target);
  }

 private:
  alignas(std::max_align_t) unsigned char bytes_[kHigh - kLow] = {};
};

// The object at an address, whatever its type.
struct At {
  template <class T>
  QUARTET_DEVICE_INLINE operator T&() const {
    return *static_cast<T*>(address);
  }

  void* address;
};

// A strip of one row, with the result of its entries if a packed copy has run them.
template <class Result>
class Row : public detail::Strip<false> {
 public:
  QUARTET_DEVICE_INLINE Row(const Grid& grid, long row, const Result* result)
      : Strip(describe(grid, row)), result_(result) {}

  template <class Op, class Sum>
  QUARTET_DEVICE_INLINE bool fold(Op /*op*/, Sum& total, int /*k*/) const {
    return result_ != nullptr && detail::fold_result<Op>(total, *result_);
  }

 private:
  QUARTET_DEVICE_INLINE static detail::StripData describe(const Grid& grid, long row) {
    detail::StripData data;
    data.first_row = grid.first_ordinal + row;
    data.first_counter = static_cast<long>(static_cast<Word>(grid.first_counter) +
                                           static_cast<Word>(row) * static_cast<Word>(grid.step));
    data.size = 1;
    return data;
  }

  const Result* result_;
};

template <class Generated>
struct Plain {
  using Kernel = Generated;
  using Scalar = double;
  static constexpr bool kRunsInPlace = true, kHasProduct = false, kAlwaysFolds = false, kIsColoured = false;
};

// Any scatter that is not a transposed product.
template <class Generated>
struct Coloured : Plain<Generated> {
  static constexpr bool kIsColoured = true;
};

// Stands in for its quartet::Scatter. No other lane is at the same element, so the body updates that itself.
struct InPlace {
  template <class Strip>
  QUARTET_DEVICE_INLINE InPlace start(const Strip& /*strip*/) const {
    return {};
  }
  template <class Value>
  QUARTET_DEVICE_INLINE Value& operator()(Value& element) const {
    return element;
  }
};

template <class Generated, class T, Semiring kSemiring, bool kEntriesCanRun>
struct Gather {
  using Kernel = Generated;
  using Scalar = T;
  using Ring = AlgebraOf<kSemiring>;
  static constexpr bool kRunsInPlace = kEntriesCanRun, kHasProduct = true, kIsColoured = false;
  static constexpr bool kAlwaysFolds = !Ring::Op::kOrdered && !detail::kIsComplex<T>;

  template <class... Totals>
  QUARTET_DEVICE_INLINE static void use(Kernel& kernel, const Grid& grid,
                                        const formats::FlatMatrix& /*matrix*/, long row, const T& result,
                                        Totals... totals) {
    kernel(Row<T>(grid, row, &result), totals...);
  }
};

template <class Generated, class T, Semiring kSemiring>
struct Transposed : Gather<Generated, T, kSemiring, false> {
  QUARTET_DEVICE_INLINE static void use(Generated& kernel, const Grid& grid,
                                        const formats::FlatMatrix& matrix, long row, const T& result) {
    T& target = kernel(matrix.target_base + row);
    T total = target;
    const bool folds = detail::fold_result<typename Transposed::Ring::Op>(total, result);
    if (matrix.task == formats::FlatMatrix::Task::run) {
      target = total;
    } else if (!folds) {
      __atomic_store_n(global<Word>(grid.results), 1, __ATOMIC_RELAXED);
    }
  }
};

// A kernel's words are the arguments of its work, where each reduction starts, and the inputs.
template <class Work, class Kernel, class... Totals>
struct Program {
  static constexpr std::size_t kFirstStart = sizeof(typename Work::Arguments) / sizeof(Word);
  static constexpr std::size_t kFirstInput = kFirstStart + sizeof...(Totals);

  template <class... Words>
  QUARTET_DEVICE_INLINE static void enter(Words... each) {
    // The library launches nothing where OpenMP would fall back to the host, so no code is made for that.
    if (omp_is_initial_device()) __builtin_trap();
    const Word words[] = {each...};
    run(words, std::index_sequence_for<Totals...>());
  }

 private:
  template <std::size_t... kTotal>
  QUARTET_DEVICE_INLINE static void run(const Word* words, std::index_sequence<kTotal...> /*numbers*/) {
    typename Work::Arguments arguments;
    __builtin_memcpy(&arguments, words, sizeof arguments);
    const Grid& grid = Work::grid(arguments);
    each_warp(grid.warps, [&](long warp) {
      Kernel kernel(words + kFirstInput);
      Work::run(arguments, kernel, warp, Totals(grid, kTotal, words[kFirstStart + kTotal])...);
    });
  }
};

}  // namespace quartet::device
