// Times several ways of doing one job, interleaved in one process. All suites time through it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace quartet::bench {

// Does the job once.
using Run = std::function<void()>;
using Use = std::function<void(const Run&)>;

struct Contender {
  std::string name;
  // Makes ready, calls `use` once, then cleans up. What it keeps on its stack, a hold included, therefore
  // lasts through the whole race.
  std::function<void(const Use& use)> enter;
  // The runs after which it is at full speed.
  int warm_up_runs = 1;
};

struct Verifier {
  // Leaves an output that no right run would leave.
  std::function<void()> spoil;
  std::function<bool()> is_right;
};

struct Timing {
  std::string name;
  double run_seconds = 0;  // the median
  // What making ready and warming up took, beyond the same runs at full speed.
  double set_up_seconds = 0;
};

// Throws std::runtime_error if a contender's result is wrong.
std::vector<Timing> race(std::span<const Contender> contenders, const Verifier& verifier);

// The rate at which all threads together read an array far larger than the caches.
double streaming_bytes_per_second();

}  // namespace quartet::bench
