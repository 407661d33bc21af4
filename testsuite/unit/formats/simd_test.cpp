#include <cstdlib>

#include "gtest/gtest.h"
#include "runtime/simd/buffer.h"
#include "runtime/simd/isa.h"

namespace quartet::simd {
namespace {

// QUARTET_ISA is read once, so each case needs a new process.
class IsaVariable : public testing::Test {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  [[noreturn]] static void exit_with_isa_under(const char* limit) {
    setenv("QUARTET_ISA", limit, 1);
    std::_Exit(static_cast<int>(active_isa()));
  }
};

TEST_F(IsaVariable, LowersTheInstructionSet) {
  EXPECT_EXIT(exit_with_isa_under("baseline"), testing::ExitedWithCode(static_cast<int>(Isa::baseline)),
              "^$");
}

TEST_F(IsaVariable, NeverRaisesItPastTheProcessor) {
  EXPECT_EXIT(exit_with_isa_under("avx512"),
              testing::ExitedWithCode(static_cast<int>(supported_isas().back())), "^$");
}

TEST_F(IsaVariable, StopsTheProgramOnAnUnknownName) {
  EXPECT_EXIT(exit_with_isa_under("sse9"), testing::ExitedWithCode(EXIT_FAILURE),
              "QUARTET_ISA is 'sse9'; expected avx512, avx2 or baseline");
}

TEST(Buffer, IsAlignedAndAsLargeAsAsked) {
  Buffer<char> buffer;
  for (const std::size_t size : {1, 100, 3 << 20}) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.ensure(size)) % kCacheLine, 0U);
    EXPECT_GE(buffer.size(), size);
  }
}

}  // namespace
}  // namespace quartet::simd
