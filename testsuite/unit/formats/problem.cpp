#include "testsuite/unit/formats/problem.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <limits>

#include "runtime/simd/buffer.h"
#include "runtime/simd/semiring.h"
#include "testsuite/unit/formats/moved_copy.h"

namespace quartet::test {
namespace {

using simd::kIsComplex;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

double special_number(std::uint32_t bits) {
  constexpr std::array kRare = {kInfinity, -kInfinity, kNan, 1.0, -1.0, 2.0};
  if (bits % 64 < kRare.size()) return kRare[bits % 64];
  return bits % 8 == 0 ? 0.0 : -0.0;
}

double value_number(Values values, std::uint32_t bits) {
  if (values == Values::same) return -3;
  if (values == Values::few) return bits % 5 - 2.0;
  if (values == Values::special) return std::abs(special_number(bits));
  const double integer = bits % 1024 - 511.5;
  return values == Values::fractions && std::abs(integer) >= 8 ? integer + 0x1p-23 : integer;
}

template <class T, class Number>
T make_scalar(std::uint64_t seed, const Number& number) {
  if constexpr (kIsComplex<T>) {
    return T(number(scramble(seed, 1)), number(scramble(seed, 2)));
  } else {
    return static_cast<T>(number(scramble(seed, 1)));
  }
}

template <class T>
bool is_same_result(T a, T b, Semiring semiring) {
  if constexpr (kIsComplex<T>) {
    // The user's own loop settles such a row.
    if (std::isnan(a.real()) && std::isnan(a.imag()) && std::isinf(std::abs(b))) return true;
    return is_same_result(a.real(), b.real(), semiring) && is_same_result(a.imag(), b.imag(), semiring);
  } else {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b);
    return a == b && (semiring != Semiring::plus_times || std::signbit(a) == std::signbit(b));
  }
}

bool rises_to(std::span<const std::int64_t> bounds, std::int64_t last) {
  return !bounds.empty() && bounds.front() == 0 && bounds.back() == last && std::ranges::is_sorted(bounds);
}

template <class T>
class TypedProblem final : public Problem {
 public:
  TypedProblem(const Pattern& pattern, Scalar scalar, Semiring semiring, Values values)
      : pattern_(pattern), scalar_(scalar), semiring_(semiring), has_values_(values != Values::absent) {
    for (std::int64_t row = 0; row < pattern.rows(); ++row) {
      for (std::int64_t entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry) {
        const bool is_symmetric = values == Values::symmetric || values == Values::special;
        const std::int64_t seed = is_symmetric ? row + pattern.column[entry] : entry;
        values_.push_back(
            make_scalar<T>(~seed, [&](std::uint32_t bits) { return value_number(values, bits); }));
      }
    }
    make_source(values);
    for (std::int64_t row = 0; row < pattern.rows(); ++row) expected_.push_back(plain_row(row));
  }

  formats::MatrixView view() const override {
    const T* values = has_values_ ? values_.data() : nullptr;
    return {pattern_.rows(), pattern_.columns, pattern_.offsets, pattern_.column, values, scalar_, semiring_};
  }

  testing::AssertionResult is_solved_by(const formats::Packed& packed) const override {
    const auto rows = packed.strip_rows();
    if (!rises_to(rows, pattern_.rows()) || !rises_to(packed.part_strips(), std::ssize(rows) - 1)) {
      return testing::AssertionFailure() << "the strips or parts do not cover the rows";
    }
    std::vector<T> reordered;
    for (const std::uint32_t column : packed.column_order()) {
      if (!in_use_.at(column - lowest_)) return testing::AssertionFailure() << "unused column " << column;
      reordered.push_back(source_[column - lowest_]);
    }
    const T* source = reordered.empty() ? source_.data() - lowest_ : reordered.data();
    for (std::int64_t strip = 0; strip + 1 < std::ssize(rows); ++strip) {
      if (auto result = check_strip(packed, strip, source); !result) return result;
    }
    return testing::AssertionSuccess();
  }

  testing::AssertionResult is_solved_by_flat(const formats::Format& format, const Team& team) const override {
    const MovedCopy copy(format, view(), team);
    const auto multiply = [&]<class Ring>(Ring /*ring*/) {
      return copy.multiply<Ring, T>(UsedSource{*this});
    };
    if constexpr (!kIsComplex<T>) {
      if (semiring_ == Semiring::min_plus) return are_expected(multiply(MinPlus()), 0);
      if (semiring_ == Semiring::max_times) return are_expected(multiply(MaxTimes()), 0);
    }
    return are_expected(multiply(PlusTimes()), 0);
  }

 private:
  // On a device the source is the user's expression, which must not be evaluated at any other column.
  struct UsedSource {
    T operator[](long column) const {
      EXPECT_TRUE(problem.in_use_.at(column - problem.lowest_)) << "column " << column;
      return problem.source_[column - problem.lowest_];
    }
    const TypedProblem& problem;
  };

  // It holds only the columns from the lowest in use to the highest, so that a sanitizer sees a load outside
  // them. Unused ones between them are NaN, which shows if one has an effect.
  void make_source(Values values) {
    if (pattern_.column.empty()) return;
    const auto [lowest, highest] = std::ranges::minmax(pattern_.column);
    lowest_ = lowest;
    source_.assign(highest - lowest + 1, T(kNan));
    in_use_.resize(source_.size());
    for (const std::uint32_t column : pattern_.column) {
      in_use_[column - lowest] = true;
      source_[column - lowest] = make_scalar<T>(column, [&](std::uint32_t bits) {
        return values == Values::special ? special_number(bits) : bits % 7 - 3.0;
      });
    }
  }

  T plain_row(std::int64_t row) const {
    T sum = -T();
    if (semiring_ != Semiring::plus_times) sum = T(semiring_ == Semiring::min_plus ? kInfinity : -kInfinity);
    for (std::int64_t entry = pattern_.offsets[row]; entry < pattern_.offsets[row + 1]; ++entry) {
      T term = source_[pattern_.column[entry] - lowest_];
      if (has_values_) term = semiring_ == Semiring::min_plus ? values_[entry] + term : values_[entry] * term;
      if (semiring_ == Semiring::plus_times) {
        sum += term;
      } else if constexpr (!kIsComplex<T>) {
        if (std::isnan(term)) return term;
        sum = semiring_ == Semiring::min_plus ? std::min(sum, term) : std::max(sum, term);
      }
    }
    return sum;
  }

  testing::AssertionResult check_strip(const formats::Packed& packed, std::int64_t strip,
                                       const T* source) const {
    constexpr std::size_t kGuard = simd::kCacheLine / sizeof(T);
    const auto untouched = [](T element) { return element == T(77); };
    const std::int64_t first = packed.strip_rows()[strip];
    const std::int64_t rows = packed.strip_rows()[strip + 1] - first;
    const simd::Buffer<T> memory(kGuard + rows + formats::kResultSlack / sizeof(T) + kGuard);
    std::ranges::fill(memory.span(), T(77));
    T* results = memory.data() + kGuard;
    packed.multiply(strip, source, results);
    if (!std::ranges::all_of(memory.span().first(kGuard), untouched) ||
        !std::ranges::all_of(memory.span().last(kGuard), untouched)) {
      return testing::AssertionFailure() << "strip " << strip << " wrote outside its results";
    }
    return are_expected({results, results + rows}, first);
  }

  testing::AssertionResult are_expected(std::span<const T> results, std::int64_t first) const {
    for (std::int64_t k = 0; k < std::ssize(results); ++k) {
      if (is_same_result(results[k], expected_[first + k], semiring_)) continue;
      return testing::AssertionFailure()
             << "row " << first + k << " is " << results[k] << ", not " << expected_[first + k];
    }
    return testing::AssertionSuccess();
  }

  const Pattern& pattern_;
  Scalar scalar_;
  Semiring semiring_;
  bool has_values_;
  std::uint32_t lowest_ = 0;
  std::vector<T> values_;
  std::vector<T> source_;
  std::vector<bool> in_use_;
  std::vector<T> expected_;
};

}  // namespace

std::vector<Arithmetic> supported_algebras(const formats::Format& format) {
  std::vector<Arithmetic> algebras;
  for (const Scalar scalar : {Scalar::float32, Scalar::float64, Scalar::complex64, Scalar::complex128}) {
    for (const Semiring semiring : {Semiring::plus_times, Semiring::min_plus, Semiring::max_times}) {
      if (format.supports(semiring, scalar)) algebras.push_back({scalar, semiring});
    }
  }
  return algebras;
}

std::unique_ptr<Problem> Problem::make(const Pattern& pattern, Scalar scalar, Semiring semiring,
                                       Values values) {
  return simd::visit_scalar(scalar, [&]<class T>(T) -> std::unique_ptr<Problem> {
    return std::make_unique<TypedProblem<T>>(pattern, scalar, semiring, values);
  });
}

}  // namespace quartet::test
