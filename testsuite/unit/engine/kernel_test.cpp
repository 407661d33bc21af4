// The in-place kernels, on arrays with no byte to spare, so that a sanitizer sees any stray load.
#include <cmath>

#include "quartet/forall.h"
#include "runtime/formats/csr/kernels.h"
#include "runtime/simd/isa.h"
#include "runtime/simd/semiring.h"
#include "testsuite/unit/engine/fixture.h"

namespace quartet::test {
namespace {

using formats::csr::KernelVariant;

constexpr long kEntryBase = 1;

template <class T>
T plain_step(Semiring semiring, T total, T term) {
  if (semiring == Semiring::plus_times || std::isnan(term)) return total + term;
  return semiring == Semiring::min_plus ? std::min(total, term) : std::max(total, term);
}

template <class T, class Bound, class Column>
void expect_plain_results(const Csr& a, Semiring semiring, KernelVariant variant, bool has_values,
                          bool negated) {
  std::vector<Bound> bounds(a.row.begin(), a.row.end());
  for (Bound& bound : bounds) bound += kEntryBase;
  std::swap(bounds[20], bounds[22]);  // bounds may fall
  const std::vector<Column> columns(a.col.begin(), a.col.end());
  const std::vector<T> values(a.val.begin(), a.val.end());
  std::vector<T> x(a.rows);
  for (int i = 0; i < a.rows; ++i)
    x[i] = static_cast<T>(i % 97 == 1 ? kNaN : i % 89 == 1 ? kInf : i % 13 - 6.5);

  const detail::CsrArrays arrays = {true,
                                    detail::index_array(&bounds[0]),
                                    detail::index_array(&bounds[1]),
                                    detail::index_array(columns.data()),
                                    values.data(),
                                    has_values ? sizeof(T) : 0,
                                    true,
                                    {kEntryBase, negated, false}};
  const formats::csr::Kernel kernel(
      arrays,
      {detail::ProductForm::Kind::gather, semiring, detail::scalar_of<T>(), x.data(), nullptr, 0, 0, nullptr},
      a.rows, variant);
  ASSERT_TRUE(kernel);
  for (int first = 0, rows = 1; first < a.rows;
       first += rows, rows = std::min(rows % 50 + 7, a.rows - first)) {
    std::vector<T> results(rows), expected(rows, simd::empty_sum<T>(semiring));
    const detail::Span read = kernel.multiply(first, rows, results.data(), {});
    detail::Span used;
    for (int k = 0; k < rows; ++k) {
      for (long j = bounds[first + k] - kEntryBase; j < static_cast<long>(bounds[first + k + 1]) - kEntryBase;
           ++j) {
        const T value = negated ? -values[j] : values[j], source = x[columns[j]];
        const T term = semiring == Semiring::min_plus ? value + source : value * source;
        expected[k] = plain_step(semiring, expected[k], has_values ? term : source);
        used.add(columns[j]);
      }
      if (semiring != Semiring::plus_times && expected[k] == 0 && results[k] == 0) results[k] = expected[k];
    }
    ASSERT_TRUE(same({results.begin(), results.end()}, {expected.begin(), expected.end()}));
    EXPECT_EQ(std::pair(read.low, read.high), std::pair(used.low, used.high));
  }
}

TEST(Kernel, MatchesThePlainLoopInEachForm) {
  Csr a = irregular(700, 1);
  // A row longer than the staged variant's buffer.
  for (int k = 0; k < 2500; ++k) {
    a.col.insert(a.col.begin() + a.row[300], k * 7 % 80 + 2);
    a.val.insert(a.val.begin() + a.row[300], k % 5 - 2);
  }
  for (int i = 301; i <= a.rows; ++i) a.row[i] += 2500;
  for (const simd::Isa isa : simd::supported_isas()) {
    if (isa == simd::Isa::baseline) continue;
    const simd::ScopedIsa scoped(isa);
    for (const KernelVariant variant :
         {KernelVariant::grouped, KernelVariant::streamed, KernelVariant::staged}) {
      for (const Semiring semiring : {Semiring::plus_times, Semiring::min_plus, Semiring::max_times}) {
        expect_plain_results<double, int, int>(a, semiring, variant, true, false);
        expect_plain_results<float, long, int>(a, semiring, variant, false, false);
      }
      expect_plain_results<double, long, unsigned>(a, Semiring::plus_times, variant, false, false);
      expect_plain_results<float, unsigned, long>(a, Semiring::plus_times, variant, true, true);
    }
  }
}

template <class Index>
void expect_right_spans() {
  std::mt19937 random(1);
  std::vector<Index> indices(150);
  for (Index& index : indices) index = static_cast<Index>(random());
  for (long end = 4; end <= std::ssize(indices); end += 7) {
    const auto [low, high] = std::minmax_element(&indices[3], indices.data() + end);
    const detail::Span span = formats::csr::index_span(detail::index_array(indices.data()), 3, end);
    EXPECT_EQ(span.low, *low);
    EXPECT_EQ(span.high, *high);
  }
}

TEST(Kernel, FindsTheSpanOfAnyIndexType) {
  for (const simd::Isa isa : simd::supported_isas()) {
    const simd::ScopedIsa scoped(isa);
    expect_right_spans<std::int8_t>();
    expect_right_spans<std::uint16_t>();
    expect_right_spans<std::int32_t>();
    expect_right_spans<std::uint32_t>();
    expect_right_spans<std::int64_t>();
  }
}

}  // namespace
}  // namespace quartet::test
