// However arrays overlap, the answer is the plain loop's; and rows that are independent stay parallel.
#include <numeric>

#include "quartet/hold.h"
#include "runtime/simd/isa.h"
#include "testsuite/unit/engine/loops.h"

namespace quartet::test {
namespace {

using OverlapTest = Engine;

void expect_right_at_every_shift(const Csr& a, const ProductOptions& options) {
  const int n = a.rows;
  Vec pool = numbers(3 * n, 1), expected = pool;
  for (const int shift : {n, 0, 3, -3, n - 1, 1 - n, n / 2, -n / 2, -n}) {
    product(a, &pool[n], &pool[n + shift], options);
    plain_product(a, &expected[n], &expected[n + shift]);
    ASSERT_TRUE(same(pool, expected)) << "shift " << shift;
  }
}

TEST_F(OverlapTest, ShiftedVectorsGiveThePlainLoopsAnswer) {
  for (const Csr& a : {stencil(22), irregular(5003, 1)}) {
    for (const int threads : {1, 3}) {
      omp_set_num_threads(threads);
      for (const bool describe_csr : {false, true}) {
        expect_right_at_every_shift(a, {.describe_csr = describe_csr});
        for (const char* format : {"", "regu2d"}) {
          detail::settings().format = format;
          const Hold hold;
          expect_right_at_every_shift(a, {.describe_csr = describe_csr});
        }
      }
    }
  }
  EXPECT_GT(reported("runs", "'y' may be written where 'x' is used"), 0);
}

TEST_F(OverlapTest, OneLateConflictUndoesTheOtherParts) {
  for (const int row : {10, 6000, 11990}) {
    Csr a = irregular(12000, 2);
    a.col[a.row[row]] = 2 * a.rows - 1 - row;  // an element of y
    Vec pool = numbers(2 * a.rows, 1), expected = pool;
    double total = 0;
    product(a, pool.data(), &pool[a.rows], {.total = row == 10 ? &total : nullptr});
    plain_product(a, expected.data(), &expected[a.rows]);
    EXPECT_TRUE(same(pool, expected));
    if (row == 10) {
      EXPECT_EQ(total, std::accumulate(&pool[a.rows], &pool.back() + 1, 0.0));
    }
  }
  EXPECT_EQ(reported("runs", "original"), 3);
}

TEST_F(OverlapTest, ALargeLoopWithNoKernelRunsEveryRowWhileItReadsAhead) {
  const simd::ScopedIsa no_kernels(simd::Isa::baseline);
  const Csr a = stencil(48);
  Vec pool = numbers(2 * a.rows, 1), expected = pool;
  for (const int shift : {a.rows, a.rows - 1}) {
    product(a, pool.data(), &pool[shift]);
    plain_product(a, expected.data(), &expected[shift]);
    EXPECT_TRUE(same(pool, expected));
  }
  EXPECT_EQ(reported("runs", "original"), 1);
}

TEST_F(OverlapTest, AReductionVariableInsideTheSourceRunsAsWritten) {
  const Csr a = stencil(20);
  for (const int threads : {1, 3}) {
    omp_set_num_threads(threads);
    Vec x = numbers(a.rows, 1), y(a.rows);
    EXPECT_FALSE(product(a, x.data(), y.data(), {.total = &x[a.rows / 2]}));
  }
}

TEST_F(OverlapTest, EqualStridesConflictOnlyAcrossRows) {
  constexpr int kRows = 20000;
  for (const int stride : {1, 2, -1, -3}) {
    for (const int shift : {0, 1, -1, 6, kRows * stride}) {
      Vec pool = numbers(16 * kRows, 1), expected = pool;
      const int x = 8 * kRows, y = x + shift;
      for (int i = 0; i < kRows; ++i) expected[y + i * stride] = -expected[x + i * stride] + 1;
      const bool independent = shift == 0 || shift % stride != 0 || shift == kRows * stride;
      EXPECT_EQ(scale(kRows, stride, -1, &pool[x], &pool[y]), independent) << stride << " " << shift;
      EXPECT_TRUE(same(pool, expected));
    }
  }
  Vec one = {1};
  EXPECT_FALSE(scale(kRows, 0, 1, one.data(), one.data()));
  EXPECT_EQ(one[0], kRows + 1);
}

TEST_F(OverlapTest, APermutedRowListIsParallelUnlessItRepeats) {
  const Csr a = irregular(8000, 3);
  const Vec x = numbers(a.rows, 1);
  std::vector<int> rows(a.rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::shuffle(rows, std::mt19937(1));
  for (const char* format : {"", "regu2d"}) {
    detail::settings().format = format;
    const Hold hold;
    for (const bool repeats : {false, false, true, false}) {
      const int last = std::exchange(rows.back(), repeats ? rows.front() : rows.back());
      Vec y(a.rows), expected(a.rows);
      for (const int i : rows) {
        for (int j = a.row[i]; j < a.row[i + 1]; ++j) expected[i] += a.val[j] * x[a.col[j]];
      }
      EXPECT_EQ(add_listed_rows(a, rows, x, y), !repeats);
      EXPECT_TRUE(same(y, expected));
      rows.back() = last;
    }
  }
}

TEST_F(OverlapTest, AScatterIntoItsOwnSourceRunsAsWritten) {
  const Csr a = irregular(6000, 4);
  detail::settings().format = "regu2d";
  Vec x(a.rows);
  EXPECT_FALSE(add_transposed(a, x.data(), x.data()));
  const Hold hold;
  EXPECT_FALSE(add_transposed(a, x.data(), x.data()));
  EXPECT_EQ(reported("packs"), 0);
}

}  // namespace
}  // namespace quartet::test
