// Preloaded into one run of a program, so that `quartet compare` learns which words of its output are
// timings. Each reading of a clock is further from the last than that was from the one before, and so no
// time, rate or ratio comes out as in a true run.
#include <sys/time.h>

#include <atomic>
#include <ctime>

namespace {

constexpr long kMillion = 1'000'000;

long false_microseconds() {
  // Sums and multiples of this in any unit have many digits.
  constexpr long kGrowth = 7'654'321;
  // The gaps start again after this many readings, so that 64 bits of nanoseconds last for millions.
  constexpr long kCycle = 61;
  static std::atomic<long> readings = 0, now = 0;
  return now += kGrowth * (1 + readings++ % kCycle);
}

}  // namespace

extern "C" {

int clock_gettime(clockid_t /*clock*/, timespec* time) noexcept {
  const long now = false_microseconds();
  *time = {now / kMillion, now % kMillion * 1000};
  return 0;
}

int gettimeofday(timeval* time, void* /*zone*/) noexcept {
  const long now = false_microseconds();
  *time = {now / kMillion, now % kMillion};
  return 0;
}

std::time_t time(std::time_t* copy) noexcept {
  const std::time_t now = false_microseconds() / kMillion;
  if (copy != nullptr) *copy = now;
  return now;
}

std::clock_t clock() noexcept { return false_microseconds(); }
}
