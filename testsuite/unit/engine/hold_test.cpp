// When plans are made, refreshed and dropped, and how a broken promise is caught.
#include "quartet/hold.h"

#include <sys/mman.h>

#include <memory>
#include <numeric>
#include <thread>

#include "testsuite/unit/engine/described.h"
#include "testsuite/unit/engine/loops.h"

namespace quartet::test {
namespace {

class HoldTest : public Engine {
 protected:
  HoldTest() { detail::settings().format = "regu2d"; }

  void run(const Csr& a, int runs = 1) const {
    Vec y(a.rows), expected(a.rows);
    plain_product(a, x_.data(), expected.data());
    for (int k = 0; k < runs; ++k) {
      product(a, x_.data(), y.data());
      ASSERT_TRUE(same(y, expected));
    }
  }

  Csr a_ = stencil(16), b_ = irregular(4096, 1);
  const Vec x_ = numbers(4096, 1);
};

TEST_F(HoldTest, NothingIsKeptWithoutAHold) {
  run(a_, 2);
  a_.val[5] = 1;
  run(a_);
  EXPECT_EQ(reported("packs"), 0);
}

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
  run(b_, 2);
  EXPECT_EQ(reported("packed_runs"), 2);
}

TEST_F(HoldTest, AnAutomaticHoldCoversOnlyMatricesThatItListsWhole) {
  const Hold hold(HoldSite{"auto.cpp", 1, nullptr, 0}, a_.row, a_.col, a_.val, b_.row, b_.col);
  run(a_, 2);
  run(b_, 2);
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

TEST_F(HoldTest, HoldsMoveAndEndInAnyOrderOnAnyThread) {
  auto first = std::make_unique<Hold>();
  Hold second;
  run(a_);
  first.reset();
  run(a_);
  std::thread([ended = std::move(second)] {}).join();
  a_.val[0] = 2;
  run(a_);
  EXPECT_EQ(reported("packed_runs"), 2);
}

TEST_F(HoldTest, NewValuesAreRefreshedAndANewPatternIsPacked) {
  const Hold hold;
  run(a_);
  run(b_);
  for (double& value : a_.val) value *= -2;
  changed(a_.val.data() + 7);
  run(a_);
  run(b_);
  EXPECT_EQ(reported("packs"), 2);
  EXPECT_EQ(reported("refreshes"), 1);

  a_.col[777] = 4000;
  changed(x_);  // matches nothing, so means all
  run(a_);
  run(b_);
  EXPECT_EQ(reported("packs"), 3);
  EXPECT_EQ(reported("refreshes"), 2);
}

TEST_F(HoldTest, InsertedGuardsAnnounceOnlyWhatTheyOverlap) {
  const Hold hold;
  run(b_);
  {
    const Change unrelated(extent(x_), extent(a_.val));
  }
  {
    const Change change(extent(b_.val.data()));
    b_.val[100] += 1;
  }
  run(b_);
  EXPECT_EQ(reported("refreshes"), 1);
  for (unsigned seed = 0; seed < 3; ++seed) {
    const Csr local = irregular(4096, seed);
    const AtExit end_of_life([&] { Change(local.row, local.col, local.val); });
    run(local, 2);
  }
}

TEST_F(HoldTest, AssigningOverAHoldDoesNotLookAtItsOldMatrices) {
  struct Solver {
    Csr a;
    Hold hold = {};
  } solver{a_};
  run(solver.a, 2);
  solver = Solver{b_};
  run(solver.a, 2);
  EXPECT_EQ(reported("packs"), 2);
}

TEST_F(HoldTest, AForallThatWritesTheMatrixAnnouncesIt) {
  const Hold hold;
  run(b_);
  EXPECT_TRUE(scale(100, 1, 2, &b_.val[500], &b_.val[500]));
  run(b_);
  EXPECT_FALSE(scale(std::ssize(b_.val) - 1, 1, 0, b_.val.data(), &b_.val[1]));
  run(b_);
}

TEST_F(HoldTest, AutoPacksOnlyWhenRunsRepayIt) {
  detail::settings().format = "";
  {
    const Hold hold;
    run(a_, 3);
    for (int step = 0; step < 50; ++step) {
      changed(a_.val);
      run(a_, 2);
    }
    EXPECT_EQ(reported("packs"), 0);
    run(a_, 400);
    EXPECT_EQ(reported("packs"), 1);
  }
  const long packed_before = reported("packed_runs");
  const Hold foreseen(HoldSite{"long.cpp", 1, nullptr, 1000});
  run(a_);
  EXPECT_EQ(reported("packed_runs"), packed_before + 1);
}

TEST_F(HoldTest, ACopyBeyondTheBudgetIsNotKept) {
  detail::settings().plan_bytes = 1000;
  // Of a size of its own, or it could share a line of the report with an earlier test's packed matrix.
  const Csr matrix = irregular(4000, 1);
  const Hold hold;
  run(matrix, 3);
  EXPECT_EQ(reported("packed_runs"), 0);
  EXPECT_EQ(reported("runs", "QUARTET_PLAN_BYTES"), 3);
}

TEST_F(HoldTest, ARowListMayChangeWithoutNotice) {
  std::vector<int> rows(2000);
  const Hold hold;
  for (int step = 0; step < 100; ++step) {
    std::iota(rows.begin(), rows.end(), step);
    Vec y(b_.rows), expected(b_.rows);
    add_listed_rows(b_, rows, x_, y);
    for (const int i : rows) {
      for (int j = b_.row[i]; j < b_.row[i + 1]; ++j) expected[i] += b_.val[j] * x_[b_.col[j]];
    }
    ASSERT_TRUE(same(y, expected));
  }
  EXPECT_LE(reported("packs"), 8);
}

TEST_F(HoldTest, RowsThatTheLoopSkipsAreFreeToChange) {
  std::vector<int> rows;
  for (int i = 0; i < a_.rows; ++i) {
    if (i * 77 % a_.rows % 3 != 0) rows.push_back(i * 77 % a_.rows);
  }
  const auto edit_row = [&](int i) {
    Vec y(a_.rows);
    const Hold hold;
    add_listed_rows(a_, rows, x_, y);
    a_.val[a_.row[i]] += 1;
  };
  edit_row(300);
  EXPECT_DEATH(edit_row(301), "hold.*'val'.*listed.cpp:10");
}

TEST_F(HoldTest, PlainRowsAreWatchedFromTheirFirstEntryToTheirLast) {
  const int last = a_.row.back() - 1;
  a_.add(0, 0);
  const auto edit_entry = [&](int entry) {
    const Hold hold;
    run(a_);
    a_.val[entry] += 1;
  };
  edit_entry(last + 1);
  for (const int entry : {0, last}) EXPECT_DEATH(edit_entry(entry), "hold.*'val'");

  // The last row is now empty, and the one before it ends beyond the last bound.
  a_.row.back() = 0;
  EXPECT_DEATH(edit_entry(a_.row[a_.rows - 1] - 1), "hold.*'val'");
}

TEST_F(HoldTest, AHiddenEditStopsTheProgramAtTheEndOfTheHold) {
  for (const char* format : {"regu2d", "csr", ""}) {
    detail::settings().format = format;
    const auto edit = [&] {
      const Hold hold(HoldSite{"solver.cpp", 31});
      run(a_, 2);
      a_.col[9001] = 0;
    };
    EXPECT_DEATH(edit(),
                 "the hold at solver.cpp:31 is broken: 'col', which the loop at product.cpp:10 reads");
  }
}

TEST_F(HoldTest, TheNextRunCatchesALargeEditOrUnderTheCheckAnyEdit) {
  const auto edit_and_run = [&](std::size_t values) {
    Vec y(a_.rows);
    const Hold hold;
    run(a_);
    std::fill_n(a_.val.rbegin(), values, 0);
    product(a_, x_.data(), y.data());
    std::_Exit(0);
  };
  EXPECT_DEATH(edit_and_run(a_.val.size()), "hold.*'val'");
  detail::settings().check = true;
  EXPECT_DEATH(edit_and_run(1), "hold.*'val'");
}

TEST_F(HoldTest, AnExceptionEndsAHoldWithoutTheCheck) {
  const auto fail = [&] {
    const Hold hold;
    run(a_);
    a_.val[0] = 0;
    throw std::runtime_error("the user's");
  };
  EXPECT_THROW(fail(), std::runtime_error);
}

TEST_F(HoldTest, UnmappedMemoryIsABrokenPromiseAndNoCrash) {
  static const Site site("mapped.cpp", 1, Shape::sparse, nullptr, "");
  const auto use_then_unmap = [](bool announce) {
    constexpr std::size_t kBytes = 1 << 16;
    void* const pages = mmap(nullptr, kBytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const auto* const bytes = static_cast<const char*>(pages);
    const Hold hold;
    Forall loop(site, Rows::below(0, kBytes, 1));
    const auto walk = [&](long i, auto& q) { q.touch(0, at(bytes, i)); };
    loop.accesses({Access::walked("weights", Use::read, bytes).as(Role::values)});
    loop.walk(walk);
    loop.key(4, bytes);
    loop.run([](auto& /*strip*/) {});
    munmap(pages, kBytes);
    if (announce) changed(bytes);
  };
  use_then_unmap(true);
  EXPECT_DEATH(use_then_unmap(false), "hold.*'weights'.*changed or freed");
}

}  // namespace
}  // namespace quartet::test
