#include "testsuite/benchmarks/benchmark.h"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "runtime/simd/buffer.h"

namespace quartet::bench {
namespace {

constexpr int kRounds = 7, kLongJobRounds = 3;
// A sample repeats a short job for about this long.
constexpr double kSampleSeconds = 0.01;

// Empty for all.
std::vector<std::string> chosen_names;

bool is_chosen(const std::string& name) {
  return chosen_names.empty() || std::ranges::count(chosen_names, name) > 0;
}

// The first run is not counted: it brings this contender's data back into the caches.
double sample(const Run& run) {
  const int repeats = static_cast<int>(std::ceil(kSampleSeconds / seconds_for(run)));
  return seconds_for(run, repeats) / repeats;
}

class Benchmark {
 public:
  Benchmark(std::span<const Contender> contenders, const Verifier& verifier)
      : contenders_(contenders), verifier_(verifier) {}

  // Each contender enters inside the one before it, and the last starts the timing.
  void enter_next() {
    if (runs_.size() == contenders_.size()) return time_all();
    const Contender& contender = contenders_[runs_.size()];
    const double start = omp_get_wtime();
    contender.enter(Use([&](const Run& run, const Run& collect) {
      seconds_for(run, contender.warm_up_runs);
      timings_.push_back({.name = contender.name, .set_up_seconds = omp_get_wtime() - start});
      runs_.push_back(run);
      collectors_.push_back(collect);
      enter_next();
    }));
  }

  const std::vector<Timing>& timings() const { return timings_; }

 private:
  void time_all() {
    std::vector<std::vector<double>> samples(runs_.size());
    for (int round = 0; round < kRounds; ++round) {
      for (std::size_t k = 0; k < runs_.size(); ++k) samples[k].push_back(sample(runs_[k]));
    }
    for (std::size_t k = 0; k < runs_.size(); ++k) {
      verify(k);
      Timing& timing = timings_[k];
      timing.run_seconds = median(samples[k]);
      timing.set_up_seconds =
          std::max(0.0, timing.set_up_seconds - contenders_[k].warm_up_runs * timing.run_seconds);
    }
  }

  void verify(std::size_t k) const {
    verifier_.spoil();
    runs_[k]();
    collectors_[k]();
    if (!verifier_.is_right()) throw std::runtime_error(contenders_[k].name + " gave a wrong result");
  }

  std::span<const Contender> contenders_;
  const Verifier& verifier_;
  std::vector<Run> runs_, collectors_;
  std::vector<Timing> timings_;
};

}  // namespace

std::vector<Timing> benchmark(std::span<const Contender> contenders, const Verifier& verifier) {
  Benchmark interleaved(contenders, verifier);
  interleaved.enter_next();
  return interleaved.timings();
}

void choose_contenders(std::vector<std::string> names) { chosen_names = std::move(names); }

Ranking::Ranking(std::vector<Contender> contenders, const Verifier& verifier) {
  std::erase_if(contenders, [](const Contender& contender) { return !is_chosen(contender.name); });
  timings_ = benchmark(contenders, verifier);
}

Ranking::Ranking(const std::vector<LongJob>& jobs, const Verifier& verifier) {
  std::vector<std::vector<double>> samples(jobs.size());
  for (int round = 0; round < kLongJobRounds; ++round) {
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      if (!is_chosen(jobs[k].name)) continue;
      const Run run = jobs[k].prepare();
      verifier.spoil();
      samples[k].push_back(seconds_for(run));
      if (!verifier.is_right()) throw std::runtime_error(jobs[k].name + " gave a wrong result");
    }
  }
  for (std::size_t k = 0; k < jobs.size(); ++k) {
    if (is_chosen(jobs[k].name))
      timings_.push_back({.name = jobs[k].name, .run_seconds = median(samples[k])});
  }
}

double Ranking::fastest(std::span<const std::string> names) const {
  double least = std::numeric_limits<double>::quiet_NaN();
  for (const Timing& timing : timings_) {
    if (std::ranges::count(names, timing.name) > 0) least = std::fmin(least, timing.run_seconds);
  }
  return least;
}

double seconds_for(const Run& run, int repeats) {
  const double start = omp_get_wtime();
  for (int k = 0; k < repeats; ++k) run();
  return omp_get_wtime() - start;
}

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples.empty() ? std::numeric_limits<double>::quiet_NaN() : samples[samples.size() / 2];
}

double streaming_bytes_per_second() {
  // Two streams for each thread, prefetched, as in a product.
  constexpr std::size_t kLength = 30'000'000;
  constexpr std::size_t kLine = simd::kCacheLine / sizeof(std::uint64_t);
  constexpr std::size_t kAhead = 32 * kLine;
  const simd::Buffer<std::uint64_t> words(2 * kLength + kAhead);
  std::uint64_t* const first = words.data();
  std::uint64_t* const second = first + kLength;
#pragma omp parallel for
  for (std::size_t k = 0; k < kLength; ++k) first[k] = second[k] = 1;

  std::uint64_t lines = 0;
  const Run read = [&] {
#pragma omp parallel for reduction(+ : lines) firstprivate(first, second)
    for (std::size_t k = 0; k < kLength; k += kLine) {
      __builtin_prefetch(first + k + kAhead);
      __builtin_prefetch(second + k + kAhead);
      lines += first[k] + second[k];
    }
  };
  const Contender reader{"the streaming read", [&](const Use& use) { use(read); }};
  const Verifier verifier{[&] { lines = 0; }, [&] { return lines == 2 * kLength / kLine; }};
  const double seconds = benchmark({&reader, 1}, verifier).front().run_seconds;
  return static_cast<double>(lines * simd::kCacheLine) / seconds;
}

}  // namespace quartet::bench
