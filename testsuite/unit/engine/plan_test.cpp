// When plans are made, refreshed and emptied.
#include <linux/io_uring.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <numeric>
#include <thread>

#include "quartet/hold.h"
#include "runtime/support/pages.h"
#include "runtime/tracking/write_log.h"
#include "testsuite/unit/engine/planned.h"

namespace quartet::test {
namespace {

using PlanTest = Planned;

class AutoTest : public Planned {
 protected:
  AutoTest() { detail::settings().format = ""; }
};

TEST_F(PlanTest, NewValuesAreRefreshedAndANewPatternIsPacked) {
  for (const bool tracks_pages : {true, false}) {
    detail::settings().tracks_pages = tracks_pages;
    const Hold hold;
    run(a_);
    run(b_);
    a_.val[9000] += 1;
    run(a_);
    run(b_);
    a_.col[777] += 1;
    run(a_);
    run(b_);
  }
  EXPECT_EQ(reported("packs"), 2 * 3);
  EXPECT_EQ(reported("refreshes"), 2 * 1);
}

TEST_F(PlanTest, EveryEntryFromTheFirstToTheLastIsWatchedAndNoOther) {
  const int last = a_.row.back() - 1;
  a_.add(0, 0);
  const Hold hold;
  run(a_);
  for (const int entry : {0, 127, 128, 511, 512, last, last + 1}) {
    a_.val[entry] += 1;
    run(a_);
  }
  EXPECT_EQ(reported("refreshes"), 6);

  // The last row is now empty, and the one before it ends beyond the last bound.
  a_.row.back() = 0;
  run(a_);
  a_.val[a_.row[a_.rows - 1] - 1] += 1;
  run(a_);
  EXPECT_EQ(reported("packed_runs"), 10);
}

// The kernel frees their page table too, and then reports nothing.
TEST_F(PlanTest, ValuesThatAreDroppedWithTheirPageTableAreZeros) {
  Csr a = stencil(50);
  const Vec x = numbers(a.rows, 1);
  Vec y(a.rows), expected(a.rows);
  const Hold hold;
  product(a, x.data(), y.data());
  const Address span = (address_of(a.val.data()) + detail::kTableBytes) & -detail::kTableBytes;
  ASSERT_EQ(madvise(detail::pointer_to<void>(span), 2 * detail::kTableBytes, MADV_DONTNEED), 0);
  product(a, x.data(), y.data());
  plain_product(a, x.data(), expected.data());
  EXPECT_TRUE(same(y, expected));
  EXPECT_EQ(reported("packed_runs"), 2);
}

TEST_F(PlanTest, ColumnsThatNoRowReachesAnyMoreAreNotRead) {
  std::vector<int> rows(a_.rows);
  std::iota(rows.begin(), rows.end(), 0);
  Vec y(a_.rows);
  const Hold hold;
  add_listed_rows(a_, rows, x_, y);
  const Vec before = y;
  std::ranges::fill(a_.row, 0);
  const Extent pages = detail::pages_within(extent(a_.col));
  mprotect(detail::pointer_to<void>(pages.begin), pages.bytes(), PROT_NONE);
  add_listed_rows(a_, rows, x_, y);
  mprotect(detail::pointer_to<void>(pages.begin), pages.bytes(), PROT_READ | PROT_WRITE);
  EXPECT_TRUE(same(y, before));
}

TEST_F(PlanTest, RowsThatTheLoopSkipsAreFreeToChange) {
  std::vector<int> rows;
  for (int i = 0; i < a_.rows; ++i) {
    if (i * 77 % a_.rows % 3 != 0) rows.push_back(i * 77 % a_.rows);
  }
  Vec y(a_.rows);
  const Hold hold;
  add_listed_rows(a_, rows, x_, y);
  for (const int edited : {300, 301}) {
    a_.val[a_.row[edited]] += 1;
    add_listed_rows(a_, rows, x_, y);
    EXPECT_EQ(reported("refreshes"), edited % 3);
  }
}

TEST_F(PlanTest, ARowListMayChangeWithoutNotice) {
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

TEST_F(PlanTest, ACopyBeyondTheBudgetIsNotKept) {
  detail::settings().plan_bytes = 1000;
  // Of a size of its own, or it could share a line of the report with an earlier test's packed matrix.
  const Csr matrix = irregular(4000, 1);
  const Hold hold;
  run(matrix, 3);
  EXPECT_EQ(reported("packed_runs"), 0);
  EXPECT_EQ(reported("runs", "QUARTET_PLAN_BYTES"), 3);
}

TEST_F(PlanTest, ThreadsMayRunOneMatrixAtTheSameTime) {
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (int k = 0; k < 3; ++k) threads.emplace_back([&] { run(a_, 30); });
  threads.clear();
  EXPECT_LE(reported("packs"), 3);
  EXPECT_GE(reported("packed_runs"), 90 - 3);
}

// The kernel writes a registered buffer through its own mapping, as a device would.
TEST_F(PlanTest, AWriteIntoPinnedPagesIsSeen) {
  io_uring_params parameters = {};
  const auto ring = static_cast<int>(syscall(SYS_io_uring_setup, 4, &parameters));
  const iovec buffer = {a_.val.data(), a_.val.size() * sizeof(double)};
  if (syscall(SYS_io_uring_register, ring, IORING_REGISTER_BUFFERS, &buffer, 1) != 0)
    GTEST_SKIP() << "io_uring cannot pin pages";
  const auto map = [&](std::size_t bytes, off_t part) {
    return static_cast<char*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ring, part));
  };
  auto* const tail = reinterpret_cast<unsigned*>(map(4096, IORING_OFF_SQ_RING) + parameters.sq_off.tail);
  auto* const request = reinterpret_cast<io_uring_sqe*>(map(sizeof(io_uring_sqe), IORING_OFF_SQES));
  const int file = memfd_create("values", 0);
  int completions = 0;
  const auto fill_unseen = [&](int first, int count, double value) {
    const Vec values(count, value);
    ASSERT_GT(pwrite(file, values.data(), count * sizeof(double), 0), 0);
    *request = {};
    request->opcode = IORING_OP_READ_FIXED;
    request->fd = file;
    request->addr = address_of(&a_.val[first]);
    request->len = count * sizeof(double);
    ++*tail;
    ASSERT_EQ(syscall(SYS_io_uring_enter, ring, 1, ++completions, IORING_ENTER_GETEVENTS, nullptr, 0), 1);
    ASSERT_EQ(a_.val[first], value);
  };

  {
    const Hold hold;
    run(a_, 2);
    fill_unseen(5000, 1, 8);
    changed(a_.val);
    run(a_, 2);
    fill_unseen(7000, 1024, 16);
    run(a_, 2);
  }
  run(a_, 3);
  fill_unseen(9001, 1, 32);
  run(a_);
  EXPECT_EQ(reported("refreshes"), 3);
  syscall(SYS_io_uring_register, ring, IORING_UNREGISTER_BUFFERS, nullptr, 0);
  close(file);
  close(ring);
}

TEST_F(AutoTest, PacksOnlyWhenRunsRepayIt) {
  for (int step = 0; step < 50; ++step) {
    for (double& value : a_.val) value = -value;
    run(a_, 3);
  }
  EXPECT_EQ(reported("packs"), 0);
  run(a_, 400);
  EXPECT_EQ(reported("packs"), 1);
  EXPECT_GE(reported("packed_runs"), 300);
}

TEST_F(AutoTest, PacksOnlyOnceTheRunsSoFarWouldHaveRepaidIt) {
  const Csr a = stencil(40);
  const Vec x = numbers(a.rows, 1);
  Vec y(a.rows);
  long runs = 0;
  for (; runs < 400 && reported("packs") == 0; ++runs) product(a, x.data(), y.data());
  const std::string report = detail::report_text(), forecast = "repay its packing in ";
  ASSERT_EQ(reported("packs"), 1);
  EXPECT_GE(runs, std::stol(report.substr(report.rfind(forecast) + forecast.size())));
}

TEST_F(AutoTest, GivesUpOnAMatrixOfWhichOneValueKeepsChanging) {
  for (int step = 0; step < 400; ++step) {
    a_.val[0] = step % 7;
    run(a_);
  }
  EXPECT_LE(reported("packs") + reported("refreshes"), 2);
}

TEST_F(AutoTest, RefreshesAMatrixThatIsReassembledEveryFewDozenRuns) {
  for (int step = 0; step < 10; ++step) {
    for (double& value : a_.val) value = -value;
    run(a_, 60);
  }
  EXPECT_EQ(reported("packs"), 1);
  EXPECT_EQ(reported("refreshes"), 9);
}

TEST_F(AutoTest, WritingTheSameBytesAgainChangesNoChoice) {
  const Csr copy = a_;
  run(copy, 100);
  const long left_alone = reported("packed_runs");
  for (int step = 0; step < 100; ++step) {
    std::ranges::copy(copy.val, a_.val.begin());
    std::ranges::copy(copy.col, a_.col.begin());
    run(a_);
  }
  EXPECT_GT(left_alone, 50);
  EXPECT_EQ(reported("packed_runs"), 2 * left_alone);
}

TEST_F(AutoTest, WithNoTrackingAStencilStaysInPlaceAndTheReportSaysWhy) {
  detail::settings().tracks_pages = false;
  const Csr matrix = stencil(15);
  run(matrix, 200);
  EXPECT_EQ(reported("packs"), 0);
  EXPECT_EQ(reported("runs", "comparing every byte on each run, which is needed because QUARTET_TRACK_PAGES"),
            200);
}

TEST_F(PlanTest, AnIdlePlanMakesRoomAndIsPackedAgainWhenItIsBack) {
  run(b_, 5);
  detail::settings().plan_bytes = static_cast<std::size_t>(3 * std::ssize(b_.val)) + reported("bytes");
  const Csr copy = b_;
  run(copy, 20);
  run(b_, 20);
  EXPECT_GE(reported("packed_runs"), 4 + 15 + 15);
}

}  // namespace
}  // namespace quartet::test
