#include "compiler/compare/benchmark.h"

#include <algorithm>

#include "compiler/compare/expected_output.h"
#include "compiler/driver/files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace quartet::compare {
namespace {

// With no --timeout, a variant counts as hanging after this many times the original's time, or a minute.
constexpr double kPatience = 100, kLeastTimeLimit = 60;
// QUARTET_CHECK makes a program many times slower, so it is stopped after this many times the original's
// time. A kernel that is wrong mostly is so from its first run.
constexpr double kCheckPatience = 2, kLeastCheckSeconds = 1;

constexpr int kSignalledStatus = 128;

// Why the benchmark cannot start.
struct NoOriginal {
  std::string error;
};

class Runner {
 public:
  Runner(const Program& program, const Options& options, Benchmark& benchmark)
      : program_(program), options_(options), benchmark_(benchmark) {}

  void study_original(const Variant& original) {
    const int threads = original.hardware.threads;
    if (!benchmark_.is_built_in) {
      ProcessResult plain = require(run(program_.plain_command(threads), options_.timeout));
      original_seconds_ = plain.seconds;
      if (!options_.ignores_output) expected_.emplace(std::move(plain.out));
    }
    const ProcessResult counted = require(run(as_written(original, "counted", threads), options_.timeout));
    if (benchmark_.is_built_in) original_seconds_ = counted.seconds;
    benchmark_.counts = report_;
    if (report_.empty()) throw NoOriginal{"the program ran no forall, or did not end through exit()"};
    if (expected_ && expected_->words() > 0) learn_what_varies(original);
    benchmark_.checks = describe_checks();
  }

  void check_kernels(Result& result) {
    if (benchmark_.is_built_in || result.variant.is_original) return;
    Command command = program_.command(result.variant);
    command.variables["QUARTET_CHECK"] = "1";
    const ProcessResult process = run(command, std::min(short_time_limit(), time_limit()));
    if (!process.is_timed_out) check(result, process);
  }

  void time(Result& result) {
    check(result, run(program_.command(result.variant), time_limit()));
    if (result.status == Status::ok) result.rounds.push_back(report_);
  }

 private:
  double time_limit() const {
    return options_.timeout.value_or(std::max(kPatience * original_seconds_, kLeastTimeLimit));
  }
  double short_time_limit() const { return std::max(kCheckPatience * original_seconds_, kLeastCheckSeconds); }

  ProcessResult run(Command command, std::optional<double> time_limit) {
    if (!benchmark_.input.argument.empty()) command.words.push_back(benchmark_.input.argument);
    command.time_limit = time_limit;
    ProcessResult process = driver::run(command);
    report_ = take_report(program_.report_path());
    return process;
  }

  static ProcessResult require(ProcessResult process) {
    if (!process.succeeded()) throw NoOriginal{"the original program fails: " + complaint(process)};
    return process;
  }

  Command as_written(Variant original, const char* mode, int threads) const {
    original.hardware.threads = threads;
    Command command = program_.command(original);
    command.variables["QUARTET_ORIGINAL"] = mode;
    return command;
  }

  // A program may fail its own check in these runs, and what it prints then is as telling. Rounding is
  // changed only on the thread that reaches a forall, so that one runs all rows.
  void learn_what_varies(const Variant& original) {
    const auto is_whole = [](const ProcessResult& process) {
      return !process.is_timed_out && process.signal == 0;
    };
    const ProcessResult mistimed =
        run(program_.plain_command_with_false_clock(original.hardware.threads), short_time_limit());
    if (is_whole(mistimed)) expected_->ignore_changes(mistimed.out);
    for (const char* direction : {"upward", "downward"}) {
      const ProcessResult rounded = run(as_written(original, direction, 1), time_limit());
      if (is_whole(rounded)) expected_->allow_changes(rounded.out);
    }
  }

  std::string describe_checks() const {
    if (benchmark_.is_built_in) return "Each run checked every row against the plain loop.";
    const std::string output = !expected_ ? ""
                                          : llvm::formatv(", and {0:N} of the {1:N} words of output",
                                                          expected_->words_compared(), expected_->words())
                                                .str();
    return "Checked against the original: the kernels' results, the exit status" + output + ".";
  }

  void check(Result& result, const ProcessResult& process) const {
    const auto set_status = [&](Status status, const std::string& note) {
      result.status = status;
      result.note = note;
    };
    // mpirun passes on a rank's signal as a shell would.
    const bool is_killed =
        process.signal != 0 || (result.variant.hardware.ranks > 0 && process.status > kSignalledStatus);
    if (process.is_timed_out) return set_status(Status::timed_out, complaint(process));
    if (!process.succeeded())
      return set_status(is_killed ? Status::crashed : Status::wrong, complaint(process));
    if (const std::string difference = expected_ ? expected_->first_difference(process.out) : "";
        !difference.empty())
      return set_status(Status::wrong, difference);
    if (report_.empty()) return set_status(Status::wrong, "it ended with no report of a forall");
    if (llvm::none_of(report_, [&](const ReportLine& line) { return result.variant.is_followed_by(line); }))
      set_status(Status::unused, why_unused());
  }

  std::string why_unused() const {
    const ReportLine& line = *std::ranges::max_element(
        report_, {}, [](const ReportLine& each) { return std::pair(each.is_sparse(), each.run_seconds); });
    return llvm::formatv("{0}:{1} ran as {2} ({3})", driver::name_of(line.place.file), line.place.line,
                         line.format, line.reason);
  }

  const Program& program_;
  const Options& options_;
  Benchmark& benchmark_;
  std::optional<ExpectedOutput> expected_;
  double original_seconds_ = 0;
  Report report_;  // of the last run
};

}  // namespace

std::string name_of(Status status) {
  constexpr const char* kNames[] = {"ok", "unused", "wrong", "crashed", "timed out", "not built"};
  return kNames[static_cast<int>(status)];
}

Benchmark run_benchmark(const Program& program, const std::vector<Variant>& variants, const Input& input,
                        const Options& options, Progress& progress) {
  Benchmark benchmark;
  benchmark.input = input;
  benchmark.is_built_in = options.is_built_in();
  Runner runner(program, options, benchmark);
  try {
    runner.study_original(variants.front());
  } catch (const NoOriginal& trouble) {
    benchmark.error = trouble.error;
    return benchmark;
  }
  for (const Variant& variant : variants) {
    const std::string& error = program.build_error(variant);
    benchmark.results.push_back({variant, error.empty() ? Status::ok : Status::not_built, error});
  }
  // In turns, so that a change in the machine's speed falls on all alike.
  for (int round = 0; round < options.rounds; ++round) {
    for (Result& result : benchmark.results) {
      if (result.status == Status::ok && round == 0) runner.check_kernels(result);
      if (result.status == Status::ok) runner.time(result);
      progress.advance();
    }
  }
  return benchmark;
}

}  // namespace quartet::compare
