// What a hold covers, what it asks for, and what it frees.
#include "quartet/hold.h"

#include <memory>
#include <thread>

#include "testsuite/unit/engine/planned.h"

namespace quartet::test {
namespace {

using HoldTest = Planned;

TEST_F(HoldTest, APlanDiesWithTheOutermostHoldThatCoversIt) {
  {
    const Hold outer(b_.val);
    for (int k = 0; k < 3; ++k) {
      const Hold inner;
      run(a_, 2);
      run(b_, 2);
    }
  }
  EXPECT_EQ(reported("packs"), 3 + 1);
}

TEST_F(HoldTest, AListNamesArraysByAnyPointerIntoThem) {
  const Hold hold(&a_.val[1000]);
  run(a_, 2);
  run(b_, 1);
  EXPECT_EQ(reported("packed_runs"), 2);
}

TEST_F(HoldTest, TheInnermostPreferenceWins) {
  detail::settings().format = "";
  const Hold outer(HoldSite{"outer.cpp", 1, "csr"});
  run(a_, 2);
  const Hold inner(HoldSite{"inner.cpp", 1, "regu2d"});
  run(a_, 3);
  EXPECT_EQ(reported("packed_runs"), 3);
}

TEST_F(HoldTest, AHoldMayOutliveItsMatrices) {
  struct Solver {
    Csr a;
    Hold hold = {};
  } solver{a_};
  run(solver.a, 2);
  solver = Solver{b_};
  run(solver.a, 2);
  EXPECT_EQ(reported("packs"), 2);
}

TEST_F(HoldTest, HoldsMoveAndEndInAnyOrderOnAnyThread) {
  auto first = std::make_unique<Hold>();
  Hold second;
  run(a_);
  first.reset();
  run(a_);
  std::thread([ended = std::move(second)] {}).join();
  run(a_);
  EXPECT_EQ(reported("packed_runs"), 2);
}

TEST_F(HoldTest, ForeseenRunsPackAtOnce) {
  detail::settings().format = "";
  const Hold foreseen(HoldSite{"long.cpp", 1, nullptr, 1000});
  run(a_);
  EXPECT_EQ(reported("packed_runs"), 1);
}

TEST_F(HoldTest, AnnouncingAChangeThatIsNoneCostsNoRefresh) {
  const Hold hold;
  run(a_);
  changed();
  run(a_);
  changed(a_.val, x_);
  run(a_);
  EXPECT_EQ(reported("packed_runs"), 3);
  EXPECT_EQ(reported("packs") + reported("refreshes"), 1);
}

}  // namespace
}  // namespace quartet::test
