// Whichever log the kernel has: a page that changes is suspect, and one that is left alone is not.
#include "runtime/tracking/page_watch.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <linux/io_uring.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <array>
#include <cstring>
#include <optional>
#include <thread>

#include "quartet/openmp.h"
#include "runtime/support/extents.h"
#include "runtime/support/pages.h"
#include "runtime/tracking/write_log.h"

namespace quartet::detail {
namespace {

constexpr std::size_t kPage = 4096;

// The larger size is scanned by two threads.
class PageWatchTest : public testing::TestWithParam<std::size_t> {
 protected:
  void SetUp() override {
    // A huge page has one soft-dirty bit, and a new neighbour that merges with the mapping sets them all.
    advise(pages(), MADV_NOHUGEPAGE);
    std::memset(data_, 1, bytes_);
    watch_.emplace(std::vector{pages()}, true);
    if (watch_->source() == nullptr) GTEST_SKIP() << watch_->blindness(true);
    RecordProperty("source", watch_->source());
    ASSERT_TRUE(settles(*watch_));
  }
  ~PageWatchTest() override { munmap(data_, bytes_); }

  char* map(void* place, int flags) const {
    return static_cast<char*>(mmap(place, bytes_, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0));
  }
  Extent pages() const { return {data_, data_ + bytes_}; }
  Extent page(std::size_t number) const { return {data_ + number * kPage, data_ + (number + 1) * kPage}; }

  static std::vector<Extent> suspects(PageWatch& watch, bool trusts_pinned = false,
                                      Team team = openmp_team(2)) {
    return PageWatch::take_suspects(std::array{&watch}, team, trusts_pinned);
  }
  // Runs on until the watch has armed its pages.
  static bool settles(PageWatch& watch) {
    for (int run = 0; run < 100'000; ++run) {
      if (suspects(watch).empty()) return true;
      watch.arm_if_repaid();
    }
    return false;
  }
  static bool suspects_all_of(PageWatch& watch, Extent pages) {
    return difference({&pages, 1}, suspects(watch)).empty();
  }

  std::size_t bytes_ = GetParam();
  char* data_ = map(nullptr, MAP_PRIVATE);
  std::optional<PageWatch> watch_;
};

TEST_P(PageWatchTest, SeesJustThePagesThatAnyoneWrites) {
  const std::size_t last = bytes_ / kPage - 1;
  data_[0] = 2;
  std::thread([&] { data_[last * kPage] = 2; }).join();
  std::array<int, 2> ends = {};
  ASSERT_EQ(pipe(ends.data()), 0);
  ASSERT_EQ(write(ends[1], "x", 1), 1);
  ASSERT_EQ(read(ends[0], data_ + 7 * kPage, 1), 1);
  for (const int end : ends) close(end);
  const std::vector<Extent> found = suspects(*watch_);
  EXPECT_EQ(bytes_in(found), 3 * kPage);
  EXPECT_EQ(bytes_in(intersection(found, std::array{page(0), page(7), page(last)})), 3 * kPage);
}

TEST_P(PageWatchTest, SeesMoreWrittenRangesThanOneCallReturns) {
  for (std::size_t offset = 0; offset < bytes_; offset += 2 * kPage) data_[offset] = 2;
  EXPECT_EQ(suspects(*watch_).size(), bytes_ / kPage / 2);
}

TEST_P(PageWatchTest, SeesPagesThatAreDroppedWhetherOrNotTheyAreReadAgain) {
  ASSERT_TRUE(advise(page(3), MADV_DONTNEED) && advise(page(5), MADV_DONTNEED));
  EXPECT_EQ(*static_cast<volatile char*>(data_ + 5 * kPage), 0);
  EXPECT_TRUE(suspects_all_of(*watch_, page(3)) && suspects_all_of(*watch_, page(5)));
}

TEST_P(PageWatchTest, SeesPagesThatAreDroppedWithTheirPageTablesOnceThoseAreBack) {
  ASSERT_TRUE(advise(pages(), MADV_DONTNEED));
  for (Address byte = pages().begin; byte < pages().end; byte = (byte + kTableBytes) & -kTableBytes)
    EXPECT_EQ(*pointer_to<volatile char>(byte), 0);
  EXPECT_TRUE(suspects_all_of(*watch_, pages()));
}

TEST_P(PageWatchTest, SeesAHoleAndANewMapping) {
  munmap(data_ + 9 * kPage, kPage);
  EXPECT_FALSE(watch_->is_mapped());
  map(data_, MAP_PRIVATE | MAP_FIXED);
  EXPECT_TRUE(suspects_all_of(*watch_, pages()));
}

TEST_P(PageWatchTest, NeverVouchesForSharedMemory) {
  map(data_, MAP_SHARED | MAP_FIXED);
  std::memset(data_, 1, bytes_);
  for (int run = 0; run < 500; ++run) {
    ASSERT_TRUE(suspects_all_of(*watch_, pages()));
    watch_->arm_if_repaid();
  }
  EXPECT_STREQ(PageWatch({pages()}, true).blindness(true),
               "it lies in a file, or in memory that others write or watch");
}

TEST_P(PageWatchTest, ArmingForAnotherWatchHidesNoWrite) {
  data_[4 * kPage] = 2;
  PageWatch other({pages()}, true);
  ASSERT_TRUE(settles(other));
  EXPECT_TRUE(suspects_all_of(*watch_, page(4)));
}

TEST_P(PageWatchTest, StaysArmedWhenAnotherWatchEnds) {
  std::ignore = PageWatch({pages()}, true);
  EXPECT_TRUE(suspects(*watch_).empty());
}

TEST_P(PageWatchTest, AChildSeesItsOwnWritesAndLeavesItsParentAlone) {
  const pid_t child = fork();
  if (child == 0) {
    data_[2 * kPage] = 2;
    const Extent written = page(2);
    const bool is_seen = difference({&written, 1}, suspects(*watch_, false, Team())).empty();
    watch_.reset();
    _exit(is_seen ? 0 : 1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  data_[6 * kPage] = 2;
  EXPECT_EQ(bytes_in(suspects(*watch_)), kPage);
}

TEST_P(PageWatchTest, ADaemonThatClosesEveryDescriptorKeepsThemClosedAndIsTrackedAgain) {
  const pid_t child = fork();
  if (child == 0) {
    omp_set_max_active_levels(0);
    std::memset(data_, 1, bytes_);  // to share none with the parent
    std::ignore = PageWatch({pages()}, true);
    closefrom(0);
    data_[2 * kPage] = 2;
    const bool is_right = suspects_all_of(*watch_, page(2)) && settles(*watch_) && fcntl(0, F_GETFD) < 0;
    _exit(is_right ? 0 : 1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_P(PageWatchTest, TheProgramCanStillMoveItsMapping) {
  watch_.emplace(std::vector{Extent(page(2).begin, page(20).end)}, true);
  ASSERT_TRUE(settles(*watch_));
  void* const moved = mremap(data_, bytes_, 2 * bytes_, MREMAP_MAYMOVE);
  ASSERT_NE(moved, MAP_FAILED);
  data_ = static_cast<char*>(moved);
  bytes_ *= 2;
}

TEST_P(PageWatchTest, PinnedPagesAreTrustedOnlyOnRequest) {
  io_uring_params parameters = {};
  const auto ring = static_cast<int>(syscall(SYS_io_uring_setup, 1, &parameters));
  const iovec buffer = {data_, kPage};
  if (syscall(SYS_io_uring_register, ring, IORING_REGISTER_BUFFERS, &buffer, 1) != 0)
    GTEST_SKIP() << "io_uring cannot pin a page";
  for (int run = 0; run < 20'000 && !watch_->may_be_pinned(); ++run) {
    ASSERT_TRUE(suspects_all_of(*watch_, page(0)));
    std::memset(data_, 2, bytes_);
    watch_->arm_if_repaid();
  }
  EXPECT_TRUE(suspects_all_of(*watch_, pages()));
  EXPECT_NE(watch_->blindness(false), nullptr);
  EXPECT_LE(bytes_in(suspects(*watch_, true)), kPage);
  suspect_watches({});
  EXPECT_EQ(bytes_in(suspects(*watch_, true)), bytes_);
  syscall(SYS_io_uring_register, ring, IORING_UNREGISTER_BUFFERS, nullptr, 0);
  close(ring);
}

INSTANTIATE_TEST_SUITE_P(Sizes, PageWatchTest, testing::Values(kTableBytes / 2, 10 * kTableBytes));

}  // namespace
}  // namespace quartet::detail
