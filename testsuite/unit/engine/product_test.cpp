// Products in every format, on any number of threads, against the plain loop.
#include <complex>
#include <numeric>
#include <thread>

#include "runtime/plans/inspected_matrix.h"
#include "runtime/simd/isa.h"
#include "testsuite/unit/engine/described.h"
#include "testsuite/unit/engine/loops.h"

namespace quartet::test {
namespace {

using ProductTest = Engine;

void expect_right_products(const Csr& a, int runs, const ProductOptions& options = {}) {
  for (int run = 0; run < runs; ++run) {
    const Vec x = numbers(a.rows, run);
    Vec y(a.rows, 99), expected(a.rows);
    plain_product(a, x.data(), expected.data());
    EXPECT_EQ(product(a, x.data(), y.data(), options), a.rows > 0);
    ASSERT_TRUE(same(y, expected));
  }
}

TEST_F(ProductTest, MatchesThePlainLoopEverywhere) {
  for (const Csr& a :
       {irregular(0, 1), irregular(1, 2), irregular(40, 3), irregular(12007, 4), stencil(21)}) {
    for (const simd::Isa isa : simd::supported_isas()) {
      const simd::ScopedIsa scoped(isa);
      for (const int threads : {1, 2, 5}) {
        omp_set_num_threads(threads);
        for (const char* format : {"", "csr", "regu2d"}) {
          detail::settings().format = format;
          detail::settings().check = threads == 2;
          expect_right_products(a, 1, {.describe_csr = threads != 5});
          const Hold hold;
          expect_right_products(a, 3, {.describe_csr = threads != 5});
        }
      }
    }
  }
  EXPECT_GT(reported("packs"), 0);
  EXPECT_EQ(reported("runs", "original"), 0);
}

TEST_F(ProductTest, APinnedFormatIsPackedOnceOrElseForEachRun) {
  const Csr a = irregular(3000, 1);
  expect_right_products(a, 3, {.format = "regu2d"});
  EXPECT_EQ(reported("packs"), 1);
  detail::settings().plan_bytes = 0;
  expect_right_products(a, 3, {.format = "regu2d"});
  EXPECT_EQ(reported("packs"), 1 + 3);
}

TEST_F(ProductTest, ATeamSharesOneProductAndItsReduction) {
  const Csr a = irregular(9001, 5);
  const Vec x = numbers(a.rows, 1);
  Vec expected(a.rows);
  plain_product(a, x.data(), expected.data());
  for (const char* format : {"", "regu2d"}) {
    detail::settings().format = format;
    Vec y(a.rows);
    double total = 0;
    const Hold hold;
#pragma omp parallel num_threads(4)
    for (int run = 0; run < 3; ++run) {
      EXPECT_TRUE(product(a, x.data(), y.data(), {.share_with_team = true, .total = &total}));
    }
    EXPECT_TRUE(same(y, expected));
    EXPECT_EQ(total, 3 * std::accumulate(y.begin(), y.end(), 0.0));
  }
  EXPECT_EQ(reported("packs"), 1);
  EXPECT_EQ(reported("runs"), 6);
}

TEST_F(ProductTest, ATeamWithPrivateOutputsRunsAsWritten) {
  const Csr a = irregular(9001, 5);
  const Vec x = numbers(a.rows, 1);
#pragma omp parallel num_threads(2)
  {
    Vec y(a.rows);
    EXPECT_FALSE(product(a, x.data(), y.data(), {.share_with_team = true}));
  }
}

TEST_F(ProductTest, ATeamSmallerThanAskedForRunsEveryPart) {
  detail::settings().format = "regu2d";
  const Csr a = irregular(12007, 7);
  const int levels = omp_get_max_active_levels();
  omp_set_max_active_levels(0);
  expect_right_products(a, 1);
  const Hold hold;
  expect_right_products(a, 2);
  omp_set_max_active_levels(levels);
}

TEST_F(ProductTest, AScatterMatchesThePlainLoopAndLeavesOtherElementsAlone) {
  for (const Csr& a : {irregular(9001, 8), stencil(20)}) {
    const Vec x = numbers(a.rows, 1);
    Vec expected(a.rows, -0.0);
    for (int i = 0; i < a.rows; ++i) {
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) expected[a.col[j]] += a.val[j] * x[i];
    }
    for (const char* format : {"csr", "regu2d"}) {
      detail::settings().format = format;
      const Hold hold;
      for (const bool check : {false, true}) {
        detail::settings().check = check;
        Vec y(a.rows, -0.0);
        EXPECT_TRUE(add_transposed(a, x.data(), y.data()));
        EXPECT_TRUE(same(y, expected));
      }
    }
  }
  EXPECT_EQ(reported("packed_runs"), 4);
  EXPECT_EQ(reported("threads", "\"csr\""), 6);
}

TEST_F(ProductTest, ALargeScatterIsPackedFromValuesThatAreFreedAlongTheWay) {
  omp_set_num_threads(2);
  const Csr a = stencil(56);
  const Vec x = numbers(a.rows, 1);
  Vec expected(a.rows);
  for (int i = 0; i < a.rows; ++i) {
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) expected[a.col[j]] += a.val[j] * x[i];
  }
  for (const char* format : {"regu2d", "dag", "blocks"}) {
    detail::settings().format = format;
    const Hold hold;
    Vec y(a.rows);
    EXPECT_TRUE(add_transposed(a, x.data(), y.data()));
    EXPECT_TRUE(same(y, expected)) << format;
  }
  EXPECT_EQ(reported("packed_runs"), 3);
}

TEST_F(ProductTest, MinPlusGivesThePlainLoopsZerosAndNaNs) {
  static Site site = {"paths.cpp", 1, Shape::sparse, "regu2d", "", 0};
  const Csr a = irregular(6000, 9);
  Vec x = numbers(a.rows, 1);
  for (int i = 0; i < a.rows; i += 7) x[i] = std::array{kNaN, kInf, -0.0, 0.0}[i % 4];
  const auto relax = [&](int i, double& best) {
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) best = std::min(best, x[a.col[j]] + a.val[j]);
  };
  Vec y = x, expected = x;
  for (int i = 0; i < a.rows; ++i) relax(i, expected[i]);

  Nest nest(site, Rows::below(0, a.rows, 1), a, x.data(), y.data());
  nest.loop().gather<double>(Semiring::min_plus, at(x, 0));
  ASSERT_TRUE(nest.loop().run(ProductOf<double>(), [&](auto& strip) {
    for (int k = 0; k < strip.size(); ++k) {
      const int i = strip.template counter<int>(k, 1);
      if (!strip.fold(Min{}, y[i], k)) relax(i, y[i]);
    }
  }));
  EXPECT_TRUE(same(y, expected));
  EXPECT_EQ(reported("packs"), 1);
}

// Row i has the one entry (column_of(i), 2); the source is complex, and evaluated.
template <class ColumnOf>
void expect_doubled_columns(const ColumnOf& column_of) {
  using Complex = std::complex<double>;
  static Site site = {"columns.cpp", 1, Shape::sparse, "regu2d", "", 0};
  std::vector<Complex> y(100);
  Forall loop(site, Rows::below(0, std::ssize(y), 1));
  add_accesses(loop, {strided("y", Use::write, at(y, 0), at(y, loop.last()))});
  const auto inspect = [&](long i, auto& q) { q.entry(column_of(i), 2); };
  const auto source = [&](long column) {
    EXPECT_EQ((column - column_of(0)) % 3, 0) << "a column that is not in use was evaluated";
    return Complex(static_cast<double>(column), 1);
  };
  loop.inspector(inspect);
  loop.gather<Complex>(Semiring::plus_times, source);
  ASSERT_TRUE(loop.run(ProductOf<Complex>(), [&](auto& strip) {
    for (int k = 0; k < strip.size(); ++k) {
      const long i = strip.ordinal(k);
      if (!strip.fold(Sum{}, y[i], k)) y[i] += 2.0 * source(column_of(i));
    }
  }));
  for (long i = 0; i < std::ssize(y); ++i) EXPECT_EQ(y[i], 2.0 * source(column_of(i)));
}

TEST_F(ProductTest, ColumnsMayBeNegativeOrHuge) {
  expect_doubled_columns([](long i) { return 3 * i - 150; });
  expect_doubled_columns([](long i) { return (1L << 40) + 3 * i; });
  EXPECT_EQ(reported("packs"), 2);
  expect_doubled_columns([](long i) { return (3L << 32) * i; });
  EXPECT_EQ(reported("packs"), 2);
}

TEST_F(ProductTest, RowsThatPointIntoOneArrayAreNotCopied) {
  static Site site = {"pointers.cpp", 1, Shape::sparse, nullptr, "", 0};
  const Csr a = irregular(3001, 4);
  const Vec other_values = a.val;
  const std::vector<int> other_columns = a.col;
  const std::array partition = {0L, 0L, 1000L, long{a.rows}};
  // From these rows on, the entries lie in the other arrays.
  for (const auto& [columns_end, values_end] : {std::pair(a.rows, a.rows), {1000, a.rows}, {a.rows, 1500}}) {
    Forall loop(site, Rows::below(0, a.rows, 1));
    const auto inspect = [&](long i, auto& q) {
      for (int j = a.row[i]; j < a.row[i + 1]; ++j)
        q.entry(at(i < columns_end ? a.col : other_columns, j), at(i < values_end ? a.val : other_values, j));
    };
    loop.inspector(inspect);
    loop.gather<double>(Semiring::plus_times, a.val.data());
    const detail::InspectedMatrix matrix(detail::Loop(loop), partition, openmp_team(2));
    const formats::MatrixView& view = matrix.view();
    EXPECT_EQ(address_of(view.column.data()) == address_of(a.col.data()), columns_end == a.rows);
    EXPECT_EQ(view.values == a.val.data(), values_end == a.rows);
    EXPECT_TRUE(std::ranges::equal(view.offsets, a.row));
    EXPECT_TRUE(std::ranges::equal(view.column, a.col, [](long one, long other) { return one == other; }));
    EXPECT_TRUE(std::ranges::equal(std::span(static_cast<const double*>(view.values), a.val.size()), a.val));
  }
}

TEST_F(ProductTest, TheCheckStopsAKernelThatDisagreesWithTheLoop) {
  static Site site = {"wrong.cpp", 7, Shape::sparse, "regu2d", "", 0};
  detail::settings().check = true;
  const Csr a = stencil(4);
  const Vec x(a.rows, 1), other(a.rows, 1 + 1e-12);
  Vec y(a.rows);
  Nest nest(site, Rows::below(0, a.rows, 1), a, x.data(), y.data());
  nest.loop().gather<double>(Semiring::plus_times, at(x, 0));
  const auto body = [&](auto& strip) { y[0] = row_sum(strip, 0, a, 0, other.data()); };
  EXPECT_DEATH(nest.loop().run(ProductOf<double>(), body),
               "QUARTET_CHECK: in row 0 of the loop at wrong.cpp:7");
}

TEST_F(ProductTest, AnObstacleThatTheDeviceMetTooIsReportedOnce) {
  detail::RunRecord record;
  record.explain("on the host, because ", "the matrix has no entries");
  record.explain("the matrix has no entries");
  record.explain("one thread");
  EXPECT_EQ(record.reason, "on the host, because the matrix has no entries; one thread");
}

}  // namespace
}  // namespace quartet::test
