#include "compiler/compare/program.h"

#include <sys/resource.h>

#include <cstdlib>
#include <cstring>

#include "compiler/compare/progress.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/host_compiler.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"

namespace quartet::compare {
namespace {

using namespace driver;

// The user's flags come later, and win.
constexpr const char* kOptimisation = "-O3";
constexpr std::size_t kLongestComplaint = 300;
constexpr auto kIsolated = Command::Mode::isolated;

std::string support_folder() { return library_folder() + "/quartet/compare"; }

// A program with sources in both languages is linked as C++.
Language language_of(const Options& options) {
  const auto is_c = [](const std::string& source) {
    return Arguments({source}).list()[0].language == Language::c;
  };
  return !options.is_built_in() && llvm::all_of(options.sources, is_c) ? Language::c : Language::cxx;
}

Command translated_build(const Options& options, const Words& variant, const std::string& executable) {
  Words words = {compiler_path(language_of(options)), kOptimisation};
  if (!options.cxx.empty()) words.push_back("--cxx=" + options.cxx);
  words += options.is_built_in() ? Words{support_folder() + "/product.cpp"} : options.sources;
  return {words + options.compiler_flags + variant + Words{"-o", executable}, kIsolated};
}

Command plain_build(const Options& options, const std::string& executable) {
  const CommandLine line = compiler_options().parse(expand_response_files(options.compiler_flags));
  const Settings ours(line);
  const bool is_c = language_of(options) == Language::c;
  const Words host =
      is_c ? host_command(ours.cc, Language::c) : host_command(ours.cxx.empty() ? options.cxx : ours.cxx);
  return {host + compile_flags() + Words{kOptimisation} + options.sources + line.others +
              link_flags(line.others, ours.has_static_runtime) + cxx_link_flags() +
              Words{"-w", "-o", executable},
          kIsolated};
}

void require_built(const ProcessResult& build) {
  if (build.succeeded()) return;
  llvm::errs() << build.errors;
  throw Failure("the program does not compile");
}

// The ranks share this machine, whatever its number of cores, and each has threads. They run as the user who
// runs the other variants, even if that is root. Only Open MPI reads these, and the user's own values win.
void start_with_mpirun(Command& command, int ranks) {
  constexpr std::pair<const char*, const char*> kDefaults[] = {{"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                                               {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                                                               {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                                               {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}};
  for (const auto& [name, value] : kDefaults)
    if (std::getenv(name) == nullptr) command.variables[name] = value;
  command.words = Words{"mpirun", "-n", std::to_string(ranks)} + command.words;
}

Command start(const std::string& executable, int threads) {
  return {{executable},
          kIsolated,
          {{"OMP_NUM_THREADS", std::to_string(threads)},
           {"QUARTET_CHECK", ""},
           {"QUARTET_FORMAT", ""},
           {"QUARTET_ORIGINAL", ""},
           {"QUARTET_REPORT", ""}}};
}

// The first line that speaks of an error, or else the last that has words.
llvm::StringRef telling_line(llvm::StringRef text) {
  llvm::StringRef last;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.contains("error")) return line.trim();
    if (llvm::any_of(line, llvm::isAlnum)) last = line.trim();
  }
  return last;
}

}  // namespace

Program::Program(const Options& options, const std::vector<Variant>& variants) {
  // A variant that crashes leaves no core file.
  const rlimit none = {0, 0};
  setrlimit(RLIMIT_CORE, &none);

  for (const Variant& variant : variants) builds_[variant.options()];
  std::vector<Command> commands;
  for (auto& [variant, build] : builds_) {
    build.executable = temporary_path("variant");
    commands.push_back(translated_build(options, variant, build.executable));
  }
  if (!options.is_built_in()) commands.push_back(plain_build(options, plain_));

  const std::vector<ProcessResult> results = [&] {
    Progress progress("compiling", commands.size());
    return run_all(commands, llvm::hardware_concurrency().compute_thread_count(),
                   [&] { progress.advance(); });
  }();
  require_built(results.front());
  if (!options.is_built_in()) require_built(results.back());
  for (const auto& [build, result] : llvm::zip(llvm::make_second_range(builds_), results))
    if (!result.succeeded()) build.error = complaint(result);
}

Command Program::command(const Variant& variant) const {
  Command command = start(builds_.at(variant.options()).executable, variant.hardware.threads);
  command.variables["QUARTET_REPORT"] = report_path();
  command.variables["QUARTET_FORMAT"] = variant.strategy.format;
  if (variant.is_original) command.variables["QUARTET_ORIGINAL"] = "1";
  if (variant.hardware.ranks > 0) start_with_mpirun(command, variant.hardware.ranks);
  return command;
}

Command Program::plain_command(int threads) const { return start(plain_, threads); }

// LD_PRELOAD cannot name a path that has a blank.
Command Program::plain_command_with_false_clock(int threads) const {
  Command command = plain_command(threads);
  const auto prepend = [&](const char* name, const std::string& first) {
    const char* const rest = std::getenv(name);
    command.variables[name] = first + (rest != nullptr ? std::string(":") + rest : "");
  };
  prepend("LD_LIBRARY_PATH", support_folder());
  prepend("LD_PRELOAD", "libquartet_false_clock.so");
  return command;
}

std::string complaint(const ProcessResult& result) {
  if (result.is_timed_out) return llvm::formatv("stopped after {0:F1} s", result.seconds);
  const llvm::StringRef line = telling_line(result.errors.empty() ? result.out : result.errors);
  return (result.signal != 0 ? strsignal(result.signal) : "status " + std::to_string(result.status)) +
         (line.empty() ? "" : ": ") + line.take_front(kLongestComplaint).str();
}

}  // namespace quartet::compare
