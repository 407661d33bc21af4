#include "runtime/support/memory_limit.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace quartet::detail {
namespace {

class MemoryLimitTest : public testing::Test {
 protected:
  ~MemoryLimitTest() override { std::filesystem::remove_all(root_); }

  void write(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((root_ / file).parent_path());
    std::ofstream(root_ / file) << text << '\n';
  }

  std::filesystem::path root_ = testing::TempDir() + "memory_limit_" + std::to_string(getpid());
};

TEST_F(MemoryLimitTest, TheTightestGroupAboveTheProcessCounts) {
  write("proc/self/cgroup", "0::/jobs/42/step");
  write("sys/fs/cgroup/jobs/42/step/memory.max", "max");
  const std::size_t machine = memory_limit(root_);
  EXPECT_GT(machine, 3'000'000);
  write("sys/fs/cgroup/jobs/memory.max", "3000000");
  write("sys/fs/cgroup/jobs/42/memory.max", "2000000");
  EXPECT_EQ(memory_limit(root_), 2'000'000);
}

TEST_F(MemoryLimitTest, AContainerHasItsOwnGroupAtTheRootOfTheOlderHierarchy) {
  write("proc/self/cgroup", "5:cpu:/docker/a\n4:memory:/docker/a\n0::/");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000000");
  EXPECT_EQ(memory_limit(root_), 1'000'000);
}

}  // namespace
}  // namespace quartet::detail
