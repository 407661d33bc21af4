// Times several ways of doing one job, interleaved in one process. All suites time through it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace quartet::bench {

// Does the job once.
using Run = std::function<void()>;

// Takes part in the benchmark with `run`. If that leaves its result in a library's own memory, `collect`
// brings it to where the verifier looks, outside the timing.
class Use {
 public:
  explicit Use(std::function<void(const Run& run, const Run& collect)> take_part)
      : take_part_(std::move(take_part)) {}

  void operator()(const Run& run, const Run& collect = [] {}) const { take_part_(run, collect); }

 private:
  std::function<void(const Run& run, const Run& collect)> take_part_;
};

struct Contender {
  std::string name;
  // Makes ready, calls `use` once, then cleans up. What it keeps on its stack, a hold included, therefore
  // lasts through the whole benchmark.
  std::function<void(const Use& use)> enter;
  // The runs after which it is at full speed.
  int warm_up_runs = 1;
};

// A contender whose one run takes so long that a sample needs no repeats, and has all of its set-up in it.
struct LongJob {
  std::string name;
  std::function<Run()> prepare;  // is not timed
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
std::vector<Timing> benchmark(std::span<const Contender> contenders, const Verifier& verifier);

// From now on, a Ranking leaves out the contenders with other names.
void choose_contenders(std::vector<std::string> names);

// The outcome of a benchmark, by name. Of contenders that share a name, the fastest counts.
class Ranking {
 public:
  Ranking(std::vector<Contender> contenders, const Verifier& verifier);
  Ranking(const std::vector<LongJob>& jobs, const Verifier& verifier);

  // Both are NaN if none of these took part.
  double seconds(const std::string& name) const { return fastest({&name, 1}); }
  double fastest(std::span<const std::string> names) const;

 private:
  std::vector<Timing> timings_;
};

double seconds_for(const Run& run, int repeats = 1);

// Of an odd number of samples; NaN if there are none.
double median(std::vector<double> samples);

// The rate at which all threads together read an array far larger than the caches.
double streaming_bytes_per_second();

}  // namespace quartet::bench
