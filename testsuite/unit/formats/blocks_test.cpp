// What `blocks` makes of meshes. formats_test.cpp checks its results on odd shapes.
#include "runtime/formats/blocks/blocks.h"

#include <utility>

#include "quartet/openmp.h"
#include "runtime/formats/blocks/nodes.h"
#include "runtime/simd/isa.h"
#include "testsuite/unit/formats/generated.h"
#include "testsuite/unit/formats/problem.h"
#include "testsuite/unit/formats/property.h"

namespace quartet::test {
namespace {

namespace blocks = formats::blocks;

// Short strips, so that the partial-sum buffer slides many times.
std::unique_ptr<formats::Packed> pack_mirrored(const formats::MatrixView& matrix, const Team& team,
                                               std::int64_t reach = 1000) {
  return blocks::pack_as({.tallest = blocks::tallest_node(matrix),
                          .strip_rows = 200,
                          .reach = reach,
                          .mirrors_rows = true,
                          .prefetches_source = true},
                         matrix, team);
}

// Checks the results too.
double bytes_per_entry(const Generated& generated) {
  const auto packed = formats::blocks_format().pack(generated.view(), openmp_team(2));
  EXPECT_TRUE(generated.is_solved_by(*packed));
  return generated.bytes_per_entry(*packed);
}

TEST(Blocks, MirrorsNodesOfEveryHeightInEveryAlgebra) {
  const Pattern pattern = mesh(900, [](std::int64_t node) { return node < 750 ? 1 : node / 25 - 28; }, 6, 4);
  for (const auto [scalar, semiring] : supported_algebras(formats::blocks_format())) {
    for (const Values values : {Values::symmetric, Values::special}) {
      const auto problem = Problem::make(pattern, scalar, semiring, values);
      for (const simd::Isa isa : simd::supported_isas()) {
        const simd::ScopedIsa scope(isa);
        const auto packed = pack_mirrored(problem->view(), openmp_team(2));
        // The second product must not see what the first left in the partial-sum buffer.
        for (int product = 0; product < 2; ++product)
          EXPECT_TRUE(problem->is_solved_by(*packed)) << simd::name(isa);
      }
    }
  }
}

// Rows are reversed, or lose an entry, or repeat one.
TEST(Blocks, MatchesThePlainLoopOnDamagedMeshes) {
  expect_always([] {
    const int tallest = *rc::gen::element(1, 2, 3, 7);
    const int least = *rc::gen::element(1, tallest);
    const int damage = *rc::gen::element(3, 40, 1000);
    const Pattern whole = mesh(
        *rc::gen::inRange(1, 400),
        [&](std::int64_t node) { return least + scramble(node) % (tallest - least + 1); }, 20, 6);
    const auto length = [&](std::int64_t row) { return whole.offsets[row + 1] - whole.offsets[row]; };
    const auto fault = [&](std::int64_t row) {
      return length(row) == 0 ? 3 : scramble(row, 7) % (3 * damage);
    };
    const Pattern pattern = make_pattern(
        whole.rows(), whole.columns,
        [&](std::int64_t row) { return length(row) + (fault(row) == 0 ? 1 : 0) - (fault(row) == 1 ? 1 : 0); },
        [&](std::int64_t row, std::int64_t entry) {
          return whole
              .column[whole.offsets[row] + (fault(row) == 2 ? length(row) - 1 - entry : entry % length(row))];
        });
    const auto problem = Problem::make(pattern, Scalar::float64, Semiring::plus_times, Values::symmetric);
    const auto packed =
        pack_mirrored(problem->view(), openmp_team(*rc::gen::element(1, 2)), *rc::gen::element(9, 1000));
    if (const auto result = problem->is_solved_by(*packed); !result) RC_FAIL(result.message());
    RC_ASSERT(packed->refresh(problem->view(), Team()));
  });
}

TEST(Blocks, KeepsPairsThatNarrowIndicesCannotReach) {
  constexpr std::int64_t kHalf = 65500;
  const Pattern pattern = make_pattern(
      2 * kHalf, 2 * kHalf, [](std::int64_t row) { return row % kHalf < 400 ? 1 : 0; },
      [](std::int64_t row, std::int64_t /*entry*/) { return (row + kHalf) % (2 * kHalf); });
  const auto problem = Problem::make(pattern, Scalar::float64, Semiring::plus_times, Values::symmetric);
  EXPECT_TRUE(problem->is_solved_by(*pack_mirrored(problem->view(), Team(), 2 * kHalf)));
}

TEST(Blocks, StoresOneIndexForABlock) {
  for (const int block : {3, 4, 5, 6, 8}) {
    EXPECT_LT(bytes_per_entry(Generated("fem:500,unsymmetric,block=" + std::to_string(block))), 9.1) << block;
  }
}

TEST(Blocks, KeepsValuesThatBreakTheSymmetry) {
  Generated nearly("fem:3000");
  for (int j = 0; j < nearly.matrix.entries(); j += 1 + scramble(j) % 3000) nearly.matrix.val[j] += 1;
  const auto packed = pack_mirrored(nearly.view(), Team(), nearly.matrix.rows);
  EXPECT_TRUE(nearly.is_solved_by(*packed));
  EXPECT_LT(nearly.bytes_per_entry(*packed), 5.5);
}

TEST(Blocks, RefreshesOnlyWhileEveryPairHolds) {
  for (const char* spec : {"fem:1000", "geometric:5000,degree=8"}) {
    Generated generated(spec);
    Matrix& matrix = generated.matrix;
    const auto packed = pack_mirrored(generated.view(), Team(), matrix.rows);
    for (double& value : matrix.val) value *= 3;
    ASSERT_TRUE(packed->refresh(generated.view(), Team()));
    EXPECT_TRUE(generated.is_solved_by(*packed));
    constexpr int kTrials = 20;
    int refusals = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      double& value = matrix.val[scramble(trial) % matrix.entries()];
      const double before = std::exchange(value, 77);
      if (packed->refresh(generated.view(), Team())) {
        EXPECT_TRUE(generated.is_solved_by(*packed)) << spec;
      } else {
        ++refusals;
      }
      value = before;
    }
    EXPECT_GT(refusals, kTrials * 2 / 3) << spec;
  }
}

TEST(Blocks, IsChosenForFiniteElements) {
  for (const char* spec : {"fem:8000", "fem:8000,unsymmetric", "fem:2000,block=6"})
    EXPECT_EQ(test::chosen_format(spec), "blocks") << spec;
  for (const char* spec : {"rmat:13,symmetric", "random:10000"})
    EXPECT_EQ(test::chosen_format(spec), "regu2d") << spec;
}

}  // namespace
}  // namespace quartet::test
