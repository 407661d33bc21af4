#include "runtime/residency/residency.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <span>

#include "quartet/access.h"
#include "quartet/device/task.h"
#include "quartet/generated.h"

namespace quartet::detail {
namespace {

// A executor that has set every element to `value`, in its own memory only.
class Filled final : public Placement {
 public:
  Filled(std::span<double> home, double value) : home_(home), value_(value) {}
  void bring_home() override { std::ranges::fill(home_, value_); }

 private:
  std::span<double> home_;
  double value_;
};

// As a forall on a executor would.
void fill_away(std::span<double> vector, double value) {
  Residency::present()->on_device.place(extent(vector), std::make_unique<Filled>(vector, value));
  Residency::present()->settle();
}

bool is_placed(std::span<double> vector) {
  return Residency::present()->on_device.find<Filled>(extent(vector)) != nullptr;
}

TEST(Residency, VectorsComeHomeWhenTheOutermostRegionEnds) {
  std::vector<double> x(8);
  EXPECT_EQ(Residency::present(), nullptr);
  {
    const Resident outer;
    {
      const Resident inner;
      fill_away(x, 1);
    }
    EXPECT_EQ(x[3], 0);
  }
  EXPECT_EQ(x[3], 1);
  EXPECT_EQ(Residency::present(), nullptr);
}

TEST(Residency, AReadKeepsTheCopyAndAWriteDropsIt) {
  std::vector<double> x(8), y(8);
  const Resident region;
  fill_away(x, 1);
  fill_away(y, 2);
  OnHost().reads(&x[2]);
  EXPECT_EQ(x[0], 1);
  EXPECT_TRUE(is_placed(x));
  OnHost().writes(&x[2]);
  EXPECT_FALSE(is_placed(x));
  EXPECT_EQ(y[0], 0);
}

TEST(Residency, APinHoldsUntilReleasedButNotInsideAnotherRegion) {
  std::vector<double> x(8);
  const Resident region;
  OnHost on_host;
  on_host.writes(kAnywhere);
  fill_away(x, 1);
  EXPECT_EQ(x[0], 1);
  {
    const Resident inner;
    fill_away(x, 2);
    EXPECT_EQ(x[0], 1);
  }
  EXPECT_EQ(x[0], 2);
  on_host.release();
  fill_away(x, 3);
  EXPECT_EQ(x[0], 2);
}

TEST(Residency, PlacingEvictsWhatOverlaps) {
  std::vector<double> x(8);
  const Resident region;
  fill_away(x, 1);
  fill_away(std::span(x).subspan(2), 2);
  EXPECT_EQ(x, std::vector<double>(8, 1));
  EXPECT_FALSE(is_placed(x));
}

// The sanitizer would move the array off the stack.
[[gnu::no_sanitize_address]] double fill_local_array() {
  double local[8] = {};
  fill_away(local, 1);
  return local[3];
}

TEST(Residency, NoScalarAndNothingOnTheStackStaysAway) {
  std::vector<double> one(1);
  const Resident region;
  fill_away(one, 1);
  EXPECT_EQ(one[0], 1);
  EXPECT_EQ(fill_local_array(), 1);
}

TEST(Residency, ALoopOnTheHostFetchesWhatItTouches) {
  std::vector<double> read(8), written(8), other(8);
  const Resident region;
  for (std::vector<double>* vector : {&read, &written, &other}) fill_away(*vector, 1);
  const Access accesses[] = {strided("read", Use::read, &read[3], read.data()),
                             within("written", Use::write, extent(written))};
  Loop loop;
  loop.rows = {0, 1, 4};
  loop.executor = &kDevice;
  loop.accesses = accesses;
  loop.access_count = 2;
  Residency::present()->fetch_for(loop);
  EXPECT_EQ(read[0] + written[0], 2);
  EXPECT_TRUE(is_placed(read));
  EXPECT_FALSE(is_placed(written));
  EXPECT_EQ(other[0], 0);

  // A loop that was translated for no executor may read more than it lists.
  loop.executor = nullptr;
  Residency::present()->fetch_for(loop);
  EXPECT_EQ(other[0], 1);
}

}  // namespace
}  // namespace quartet::detail
