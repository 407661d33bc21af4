#include "runtime/formats/hicamp/encoding.h"

#include <algorithm>
#include <cstring>

namespace quartet::formats::hicamp {
namespace {

// The accumulator's state, where the compiler can keep it in registers.
template <class T, class Ring>
class RowSum {
 public:
  explicit RowSum(Accumulator& accumulator)
      : accumulator_(accumulator),
        source_(static_cast<const T*>(accumulator.source)),
        results_(static_cast<T*>(accumulator.results)),
        row_(accumulator.last.row - accumulator.first_row),
        column_(accumulator.last.column),
        sum_(results_[row_]) {}

  void go_down(Word rows) {
    results_[row_] = sum_;
    row_ += rows;
    sum_ = results_[row_];
  }

  // Moves past entries whose column deltas add up to `deltas`, and returns the column of the last.
  Word go_right(Word deltas, Word entries) { return column_ += deltas + entries; }

  T element(Word column) const { return source_[column]; }

  T term(Word column, const Word* value_words) const {
    T value;
    std::memcpy(static_cast<void*>(&value), value_words, sizeof(T));
    return Ring::term(value, element(column));
  }

  void add(T term) { sum_ = Ring::add(sum_, term); }

  void finish() {
    results_[row_] = sum_;
    accumulator_.last = {accumulator_.first_row + row_, column_};
  }

 private:
  Accumulator& accumulator_;
  const T* source_;
  T* results_;
  Word row_, column_;
  T sum_;
};

template <class T, class Ring>
void add_batch(Accumulator& accumulator, const Batch& batch) {
  const auto [deltas, values, entries] = batch;
  RowSum<T, Ring> sum(accumulator);
  for (std::size_t k = 0; k < entries; ++k) {
    if (deltas[2 * k] != 0) [[unlikely]]
      sum.go_down(deltas[2 * k]);
    const Word column = sum.go_right(deltas[2 * k + 1], 1);
    sum.add(values != nullptr ? sum.term(column, values + k * (sizeof(T) / sizeof(Word)))
                              : sum.element(column));
  }
  sum.finish();
}

template <class T, class Ring>
void add_leaves(Accumulator& accumulator, const LeafBatch& batch) {
  const auto [lines, deltas, values, leaves] = batch;
  RowSum<T, Ring> sum(accumulator);
#pragma GCC unroll 2
  for (std::size_t k = 0; k < leaves; ++k) {
    const Word* const delta = lines + std::size_t{deltas[k]} * LeafBatch::kDegree;
    const Word* const value = lines + std::size_t{values[k]} * LeafBatch::kDegree;
    // One step for both entries keeps the chain of additions short.
    const Word column = sum.go_right(delta[1] + delta[3], 2);
    const T first = sum.term(column + ~delta[3], value);
    const T second = sum.term(column, value + LeafBatch::kValueWords);
    if ((delta[0] | delta[2]) == 0) [[likely]] {
      sum.add(Ring::add(first, second));
    } else if (delta[2] == 0) {
      sum.go_down(delta[0]);
      sum.add(Ring::add(first, second));
    } else {
      if (delta[0] != 0) sum.go_down(delta[0]);
      sum.add(first);
      sum.go_down(delta[2]);
      sum.add(second);
    }
  }
  sum.finish();
}

}  // namespace

Accumulator start_strip(Scalar scalar, Semiring semiring, const void* source, void* results,
                        std::int64_t first_row, std::int64_t rows) {
  const auto row = static_cast<Word>(first_row);
  Accumulator accumulator{nullptr, nullptr, source, results, row, {row, 0}};
  simd::visit_kernel(semiring, scalar, [&]<class Ring, class T>() {
    std::fill_n(static_cast<T*>(results), rows, Ring::template empty<T>());
    accumulator.add_batch = add_batch<T, Ring>;
    if constexpr (sizeof(T) == LeafBatch::kValueWords * sizeof(Word))
      accumulator.add_leaves = add_leaves<T, Ring>;
  });
  return accumulator;
}

}  // namespace quartet::formats::hicamp
