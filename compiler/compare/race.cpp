#include "compiler/compare/race.h"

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

// Why the race cannot start.
struct NoOriginal {
  std::string error;
};

class Referee {
 public:
  Referee(const Workshop& workshop, const Program& program, const driver::Comparison& wanted, Race& race)
      : workshop_(workshop), program_(program), wanted_(wanted), race_(race) {}

  void study_original(const Variant& original) {
    const int threads = original.hardware.threads;
    if (!program_.is_built_in()) {
      Ending plain = require(run(program_.plain_task(threads), wanted_.timeout));
      original_seconds_ = plain.seconds;
      if (!wanted_.ignores_output) expected_.emplace(std::move(plain.out));
    }
    const Ending counted = require(run(as_written(original, "counted", threads), wanted_.timeout));
    if (program_.is_built_in()) original_seconds_ = counted.seconds;
    race_.counts = report_;
    if (report_.empty()) throw NoOriginal{"the program ran no forall, or did not end through exit()"};
    if (expected_ && expected_->words() > 0) learn_what_varies(original);
    race_.checks = describe_checks();
  }

  void check_kernels(Runner& runner) {
    if (program_.is_built_in() || runner.variant.is_original) return;
    Task task = program_.task(runner.variant);
    task.variables["QUARTET_CHECK"] = "1";
    const Ending ending = run(task, std::min(short_time_limit(), time_limit()));
    if (!ending.is_timed_out) judge(runner, ending);
  }

  void time(Runner& runner) {
    judge(runner, run(program_.task(runner.variant), time_limit()));
    if (runner.status == Status::ok) runner.rounds.push_back(report_);
  }

 private:
  double time_limit() const {
    return wanted_.timeout.value_or(std::max(kPatience * original_seconds_, kLeastTimeLimit));
  }
  double short_time_limit() const { return std::max(kCheckPatience * original_seconds_, kLeastCheckSeconds); }

  Ending run(Task task, std::optional<double> time_limit) {
    task.command.insert(task.command.end(), race_.subject.arguments.begin(), race_.subject.arguments.end());
    task.time_limit = time_limit;
    Ending ending = workshop_.run(task);
    report_ = take_report(program_.report_path());
    return ending;
  }

  static Ending require(Ending ending) {
    if (!ending.succeeded()) throw NoOriginal{"the original program fails: " + ending.complaint()};
    return ending;
  }

  Task as_written(Variant original, const char* mode, int threads) const {
    original.hardware.threads = threads;
    Task task = program_.task(original);
    task.variables["QUARTET_ORIGINAL"] = mode;
    return task;
  }

  // A program may fail its own check in these runs, and what it prints then is as telling. Rounding is
  // changed only on the thread that reaches a forall, so that one runs all rows.
  void learn_what_varies(const Variant& original) {
    const auto is_whole = [](const Ending& ending) { return !ending.is_timed_out && ending.signal == 0; };
    const Ending mistimed =
        run(program_.plain_task_with_false_clock(original.hardware.threads), short_time_limit());
    if (is_whole(mistimed)) expected_->ignore_changes(mistimed.out);
    for (const char* direction : {"upward", "downward"}) {
      const Ending rounded = run(as_written(original, direction, 1), time_limit());
      if (is_whole(rounded)) expected_->allow_changes(rounded.out);
    }
  }

  std::string describe_checks() const {
    if (program_.is_built_in()) return "Each run checked every row against the plain loop.";
    const std::string output = !expected_ ? ""
                                          : llvm::formatv(", and {0:N} of the {1:N} words of output",
                                                          expected_->words_compared(), expected_->words())
                                                .str();
    return "Checked against the original: the kernels' results, the exit status" + output + ".";
  }

  void judge(Runner& runner, const Ending& ending) const {
    const auto rule = [&](Status status, const std::string& note) {
      runner.status = status;
      runner.note = note;
    };
    // mpirun passes on a rank's signal as a shell would.
    const bool is_killed =
        ending.signal != 0 || (runner.variant.hardware.ranks > 0 && ending.status > kSignalledStatus);
    if (ending.is_timed_out) return rule(Status::timed_out, ending.complaint());
    if (!ending.succeeded()) return rule(is_killed ? Status::crashed : Status::wrong, ending.complaint());
    if (const std::string difference = expected_ ? expected_->first_difference(ending.out) : "";
        !difference.empty())
      return rule(Status::wrong, difference);
    if (report_.empty()) return rule(Status::wrong, "it ended with no report of a forall");
    if (llvm::none_of(report_, [&](const ReportLine& line) { return runner.variant.is_followed_by(line); }))
      rule(Status::unused, why_unused());
  }

  std::string why_unused() const {
    const ReportLine& line = *std::ranges::max_element(
        report_, {}, [](const ReportLine& each) { return std::pair(each.is_sparse(), each.run_seconds); });
    return llvm::formatv("{0}:{1} ran as {2} ({3})", driver::name_of(line.place.file), line.place.line,
                         line.format, line.reason);
  }

  const Workshop& workshop_;
  const Program& program_;
  const driver::Comparison& wanted_;
  Race& race_;
  std::optional<ExpectedOutput> expected_;
  double original_seconds_ = 0;
  Report report_;  // of the last run
};

}  // namespace

std::string name_of(Status status) {
  constexpr const char* kNames[] = {"ok", "unused", "wrong", "crashed", "timed out", "not built"};
  return kNames[static_cast<int>(status)];
}

bool Race::has_failure() const {
  return !error.empty() ||
         llvm::any_of(runners, [](const Runner& runner) { return runner.status > Status::unused; });
}

Race run_race(const Workshop& workshop, const Program& program, const std::vector<Variant>& variants,
              const Subject& subject, const driver::Comparison& wanted, Progress& progress) {
  Race race;
  race.subject = subject;
  Referee referee(workshop, program, wanted, race);
  try {
    referee.study_original(variants.front());
  } catch (const NoOriginal& trouble) {
    race.error = trouble.error;
    return race;
  }
  for (const Variant& variant : variants) {
    const std::string& error = program.build_error(variant);
    race.runners.push_back({variant, error.empty() ? Status::ok : Status::not_built, error});
  }
  // In turns, so that a change in the machine's speed falls on all alike.
  for (int round = 0; round < wanted.rounds; ++round) {
    for (Runner& runner : race.runners) {
      if (runner.status == Status::ok && round == 0) referee.check_kernels(runner);
      if (runner.status == Status::ok) referee.time(runner);
      progress.advance();
    }
  }
  return race;
}

}  // namespace quartet::compare
