// Matrices whose rows are of several kinds.
#include <cmath>
#include <numeric>

#include "quartet/openmp.h"
#include "runtime/formats/mixed/zones.h"
#include "runtime/plans/choice.h"
#include "testsuite/unit/formats/generated.h"
#include "testsuite/unit/formats/moved_copy.h"

namespace quartet::test {
namespace {

// The generated matrices lie one after another along the diagonal.
Generated joined(std::initializer_list<const char*> specs) {
  Matrix all;
  for (const char* spec : specs) {
    const Matrix next = load_matrix(spec);
    for (int row = 1; row <= next.rows; ++row) all.row.push_back(all.entries() + next.row[row]);
    for (const int column : next.col) all.col.push_back(all.columns + column);
    all.val.insert(all.val.end(), next.val.begin(), next.val.end());
    all.rows += next.rows;
    all.columns += next.columns;
  }
  return Generated(std::move(all));
}

TEST(Mixed, FindsWhereTheKindOfRowsChanges) {
  const auto starts = formats::mixed::find_zones(joined({"random:8000", "stencil7:30", "fem:1500"}).view());
  ASSERT_EQ(starts.size(), 4U);
  EXPECT_NEAR(starts[1], 8000, 100);
  EXPECT_NEAR(starts[2], 8000 + 27000, 100);
  for (const char* spec : {"stencil7:40", "fem:3000", "rmat:15"})
    EXPECT_EQ(formats::mixed::find_zones(Generated(spec).view()).size(), 2U) << spec;
}

TEST(Mixed, IsChosenWhereNoOneFormatSuitsAllRows) {
  const Generated both = joined({"random:8000", "stencil27:30"});
  const detail::Choice choice = detail::choose_format(both.view(), 2);
  ASSERT_EQ(choice.name(), "mixed");
  const auto packed = choice.format->pack(both.view(), openmp_team(2));
  EXPECT_LT(both.bytes_per_entry(*packed), 3);
  EXPECT_NEAR(static_cast<double>(packed->bytes()) / static_cast<double>(choice.cost.bytes), 1, 0.35);
}

TEST(Mixed, FlattensEachZoneInItsOwnLayout) {
  Generated all = joined({"fem:2500,block=4", "stencil27:28,variable"});
  for (double& value : all.matrix.val) value = std::round(8 * value);
  const Matrix& a = all.matrix;
  std::vector<double> source(a.columns), wanted(a.rows);
  std::iota(source.begin(), source.end(), 1);
  for (int row = 0; row < a.rows; ++row) {
    for (int j = a.row[row]; j < a.row[row + 1]; ++j) wanted[row] += a.val[j] * source[a.col[j]];
  }
  const MovedCopy copy(formats::mixed_format(), all.view(), openmp_team(3));
  EXPECT_TRUE((copy.multiply<PlusTimes, double>(source.data()) == wanted));
}

// Each zone has its own rows, but the columns of the whole.
TEST(Mixed, StoresOneTriangleOfEachZoneAndRefreshes) {
  Generated all = joined({"fem:2500,block=4", "stencil27:28,variable", "fem:2500,block=4,seed=2"});
  for (const int threads : {1, 2, 3}) {
    const auto packed = formats::mixed_format().pack(all.view(), openmp_team(threads));
    EXPECT_TRUE(all.is_solved_by(*packed));
    EXPECT_LT(all.bytes_per_entry(*packed), 6.5);
    for (double& value : all.matrix.val) value *= 3;
    ASSERT_TRUE(packed->refresh(all.view(), openmp_team(2)));
    EXPECT_TRUE(all.is_solved_by(*packed));
  }
}

}  // namespace
}  // namespace quartet::test
