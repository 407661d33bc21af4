// Counting rows, naming arrays, the variables and the report.
#include <array>
#include <climits>
#include <memory>
#include <valarray>

#include "quartet/forall.h"
#include "testsuite/unit/engine/loops.h"

namespace quartet::test {
namespace {

using DescribeTest = Engine;

template <class Test>
long count_by_running(long first, long bound, long step, Test test) {
  long count = 0;
  for (long i = first; test(i, bound); i += step) {
    if (++count > 100) return -1;
  }
  return count;
}

TEST(Rows, CountsAsTheLoopWould) {
  for (long first = -6; first <= 6; ++first) {
    for (long step = -4; step <= 4; ++step) {
      EXPECT_EQ(Rows::below(first, 1, step).count, count_by_running(first, 1, step, std::less()));
      EXPECT_EQ(Rows::up_to(first, 1, step).count, count_by_running(first, 1, step, std::less_equal()));
      EXPECT_EQ(Rows::above(first, 1, step).count, count_by_running(first, 1, step, std::greater()));
      EXPECT_EQ(Rows::down_to(first, 1, step).count, count_by_running(first, 1, step, std::greater_equal()));
      EXPECT_EQ(Rows::until(first, 1, step).count, count_by_running(first, 1, step, std::not_equal_to()));
    }
  }
}

TEST(Rows, ACounterThatWouldWrapIsUncountable) {
  EXPECT_FALSE(Rows::up_to(0, LONG_MAX, 1).count >= 0);
  EXPECT_FALSE(Rows::below(LONG_MAX - 3, LONG_MAX, 2).count >= 0);
  EXPECT_FALSE(Rows::down_to(9, 0, -1).as_unsigned().count >= 0);
  EXPECT_FALSE(Rows::up_to(0, 255, 1).within<unsigned char>().count >= 0);
  EXPECT_EQ(Rows::below(0, 255, 1).within<unsigned char>().end(), 255);
  EXPECT_EQ(Rows::below(-1, 5, 1).as_unsigned().count, 0);
  EXPECT_EQ(Rows::until(9, -1, -1).as_unsigned().within<unsigned long>().count, 10);
}

TEST(Cursor, AdvancesAnyKindOfVariable) {
  const std::array array = {0, 1, 2, 3, 4};
  std::pair<int, short> index(7, 1);
  advance_member<short>(index, sizeof(int), -2, 3);
  EXPECT_EQ(index, (std::pair<int, short>(7, -5)));
  EXPECT_EQ(Cursor(std::byte{3}, 2).at(2), std::byte{7});
  EXPECT_EQ(*Cursor(&array[4], -1).at(3), 1);
  EXPECT_EQ(Cursor(10U, -2).at(5), 0U);
}

TEST(Extents, NameAnyContiguousArray) {
  Vec vector(4);
  vector.reserve(10);
  const std::valarray<int> values(3);
  const auto owned = std::make_unique<short[]>(2);
  const long plain[5] = {};
  EXPECT_EQ(at(vector.begin() + 1, 2), &vector[3]);
  EXPECT_EQ(at(values, 2), &values[2]);
  EXPECT_EQ(at(owned, 1), &owned[1]);
  EXPECT_EQ(extent(vector).bytes(), 10 * sizeof(double));
  EXPECT_EQ(extent(plain).bytes(), sizeof plain);
  EXPECT_EQ(extent(&plain[1]).bytes(), sizeof(long));
  EXPECT_TRUE(extent(std::valarray<int>()).empty());
  EXPECT_EQ(field<long>(plain, sizeof(long)), &plain[1]);
}

TEST_F(DescribeTest, TheReportTellsEmptyFromUntranslatedRuns) {
  static Site left = {"a \"quoted\"\n\xff.cpp", 3, Shape::original, nullptr, "it calls f", 0};
  {
    const Forall loop(left);
  }
  scale(0, 1, 1, nullptr, nullptr);
  EXPECT_EQ(reported("runs", "\"dense\""), 1);
  EXPECT_EQ(reported("runs", "\"original\""), 1);
  EXPECT_EQ(reported("runs", R"("file":"a \"quoted\"\n)"
                             "\uFFFD.cpp\""),
            1);
}

TEST_F(DescribeTest, BadVariablesAreClearErrors) {
  const auto read_with = [](const char* name, const char* value) {
    setenv(name, value, 1);
    detail::read_settings();
  };
  EXPECT_DEATH(read_with("QUARTET_FORMAT", "ell"),
               "QUARTET_FORMAT is 'ell'; expected one of auto, csr, regu2d");
  EXPECT_DEATH(read_with("QUARTET_CHECK", "yes"), "expected 0 or 1");
  EXPECT_DEATH(read_with("QUARTET_PLAN_BYTES", "-1"), "a whole number of bytes");
}

}  // namespace
}  // namespace quartet::test
