// What is particular to Regu2D: the rules of its four parts, and their switches.
#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "gtest/gtest.h"
#include "quartet/openmp.h"
#include "runtime/formats/regu2d/arrangement.h"
#include "runtime/formats/regu2d/partition.h"
#include "testsuite/unit/formats/problem.h"

namespace quartet::formats::regu2d {
namespace {

using test::Problem;
using test::Values;
using Numbers = std::vector<std::int64_t>;

struct Grouping {
  std::int64_t groups = 0;
  std::int64_t steps = 0;
  bool operator==(const Grouping&) const = default;
};

Grouping arrange(const Numbers& lengths, std::uint32_t spread) {
  std::vector<Segment> segments;
  for (const std::int64_t length : lengths) segments.push_back({0, 0, static_cast<std::uint32_t>(length), 0});
  Tuning tuning;
  tuning.length_spread = spread;
  Arranger arranger(tuning);
  Block block;
  arranger.add_block(segments, block);
  Grouping grouping;
  for (const Run& run : std::span(arranger.arrangement().runs).first(block.group_runs)) {
    grouping.groups += run.count;
    grouping.steps += std::int64_t{run.count} * run.longest;
  }
  return grouping;
}

// Tries every choice of groups among lengths sorted longest first.
Grouping search(std::span<const std::int64_t> lengths, std::uint32_t spread) {
  if (lengths.size() < kLanes) return {};
  const Grouping without = search(lengths.subspan(1), spread);
  if (lengths[0] - lengths[kLanes - 1] > spread) return without;
  const Grouping rest = search(lengths.subspan(kLanes), spread);
  const Grouping with{rest.groups + 1, rest.steps + lengths[0]};
  return std::pair(with.groups, -with.steps) > std::pair(without.groups, -without.steps) ? with : without;
}

TEST(Regu2dArrangement, GroupsOnlyLengthsWithinTheThreshold) {
  const Numbers lengths = {5, 3, 5, 5, 4, 5, 5, 5};
  EXPECT_EQ(arrange(lengths, 2), (Grouping{1, 5}));
  EXPECT_EQ(arrange(lengths, 1), (Grouping{0, 0}));
}

TEST(Regu2dArrangement, FindsTheMostGroupsWithTheLeastPadding) {
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    Numbers lengths(seed % 36);
    for (std::size_t k = 0; k < lengths.size(); ++k) lengths[k] = 1 + test::scramble(seed, k) % 9;
    const Grouping found = arrange(lengths, seed % 5);
    std::ranges::sort(lengths, std::greater());
    EXPECT_EQ(found, search(lengths, seed % 5)) << "seed " << seed;
  }
}

// The entries in each block of a one-row strip that has these many in its first chunks.
Numbers merged(const Numbers& chunk_entries, std::int64_t threshold) {
  std::vector<std::uint32_t> columns;
  for (std::size_t chunk = 0; chunk < chunk_entries.size(); ++chunk) {
    columns.insert(columns.end(), chunk_entries[chunk], chunk * kChunkColumns);
  }
  Tuning tuning;
  tuning.merge_below = threshold;
  Numbers entries;
  for (const Block& block : Partitioner(columns.back() + 1).partition(columns, 1, tuning)) {
    entries.push_back(block.entries);
  }
  return entries;
}

TEST(Regu2dPartition, MergesOnlyWhileABlockHasTooFewEntries) {
  EXPECT_EQ(merged({25, 4, 0, 9, 8, 30, 2}, 20), (Numbers{25, 21, 30, 2}));
  EXPECT_EQ(merged({25, 4, 0, 9}, 0), (Numbers{25, 4, 9}));
}

TEST(Regu2dPartition, MergesNoFurtherThanNarrowIndicesReach) {
  constexpr std::int64_t kChunksInReach = kNarrowSpan / kChunkColumns;
  EXPECT_EQ(merged(Numbers(kChunksInReach + 3, 1), 1000), (Numbers{kChunksInReach, 3}));
}

StripPartition cut(const Numbers& offsets, std::int64_t row_weight) {
  Tuning tuning;
  tuning.strip_rows = 1000;
  tuning.row_weight = row_weight;
  return balance(offsets, tuning, 2);
}

TEST(Regu2dBalance, CountsRowsAsWellAsEntries) {
  const Numbers offsets = {0, 3, 6, 7, 8, 9, 10, 11, 12};
  EXPECT_EQ(cut(offsets, 0).strip_rows, (Numbers{0, 2, 8}));
  EXPECT_EQ(cut(offsets, 2).strip_rows, (Numbers{0, 3, 8}));
}

TEST(Regu2dBalance, KeepsAStripsEntriesWithin32Bits) {
  constexpr std::int64_t kRow = std::int64_t{3} << 30;
  EXPECT_EQ(cut({0, kRow, 2 * kRow, 3 * kRow, 4 * kRow}, 0).strip_rows, (Numbers{0, 1, 2, 3, 4}));
  EXPECT_THROW(cut({0, 2 * kRow}, 0), std::bad_alloc);
}

TEST(Regu2dTuning, CutsASmallSourceIntoChunksOnlyForLongRows) {
  for (const std::int64_t length : {4, 60}) {
    const test::Pattern pattern = test::power_law(20000, 20000 * length, 3);
    const auto problem = Problem::make(pattern, Scalar::float64, Semiring::plus_times, Values::integers);
    EXPECT_EQ(tune(problem->view()).merge_below < length, length == 60);
    EXPECT_TRUE(problem->is_solved_by(*regu2d_format().pack(problem->view(), openmp_team(2))));
  }
}

class Regu2dSwitches : public testing::Test {
 protected:
  void TearDown() override { unsetenv("QUARTET_REGU2D_OFF"); }

  std::unique_ptr<Packed> pack_without(const char* features) const {
    setenv("QUARTET_REGU2D_OFF", features, 1);
    return regu2d_format().pack(problem_->view(), openmp_team(2));
  }

  const test::Pattern pattern_ = test::power_law(50000, 200000, 13);
  const std::unique_ptr<Problem> problem_ =
      Problem::make(pattern_, Scalar::float64, Semiring::plus_times, Values::integers);
};

TEST_F(Regu2dSwitches, EachChangesTheLayoutAndNotTheResults) {
  const std::size_t usual_bytes = pack_without("")->bytes();
  for (const char* features : {"partitioning", "arrangement", "merging", "compression", "values",
                               "reordering", "partitioning,arrangement,balance,reordering"}) {
    const auto packed = pack_without(features);
    EXPECT_TRUE(problem_->is_solved_by(*packed)) << features;
    EXPECT_NE(packed->bytes(), usual_bytes) << features;
  }
}

TEST_F(Regu2dSwitches, QuadsChangeTheLayoutAndTakeNewValues) {
  const test::Pattern nodes = test::mesh(300, [](std::int64_t node) { return 3 + node % 4; }, 9, 8);
  const auto whole = Problem::make(nodes, Scalar::float64, Semiring::plus_times, Values::fractions);
  const auto packed = regu2d_format().pack(whole->view(), openmp_team(2));
  setenv("QUARTET_REGU2D_OFF", "quads", 1);
  EXPECT_NE(regu2d_format().pack(whole->view(), openmp_team(2))->bytes(), packed->bytes());
  EXPECT_TRUE(whole->is_solved_by(*packed));
  const auto narrow = Problem::make(nodes, Scalar::float64, Semiring::plus_times, Values::integers);
  ASSERT_TRUE(packed->refresh(narrow->view(), Team()));
  EXPECT_TRUE(narrow->is_solved_by(*packed));
}

TEST_F(Regu2dSwitches, RefreshKeepsAReorderedPattern) {
  const auto packed = pack_without("");
  ASSERT_FALSE(packed->column_order().empty());
  const auto next = Problem::make(pattern_, Scalar::float64, Semiring::plus_times, Values::fractions);
  ASSERT_TRUE(packed->refresh(next->view(), Team()));
  EXPECT_TRUE(next->is_solved_by(*packed));
}

TEST_F(Regu2dSwitches, AnUnknownNameStopsTheProgram) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(pack_without("merging,arangement"), testing::ExitedWithCode(EXIT_FAILURE),
              "QUARTET_REGU2D_OFF names 'arangement'");
}

}  // namespace
}  // namespace quartet::formats::regu2d
