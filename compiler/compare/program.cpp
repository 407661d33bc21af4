#include "compiler/compare/program.h"

#include <cstdlib>

#include "compiler/compare/progress.h"
#include "compiler/driver/backend.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/installation.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"

namespace quartet::compare {
namespace {

using namespace driver;

// The user's flags come later, and win.
constexpr const char* kOptimisation = "-O3";

std::string support_folder() { return library_folder() + "/quartet/compare"; }

Task translated_build(const Recipe& recipe, const Words& options, const std::string& executable) {
  Words command = {compiler_path(), kOptimisation};
  if (!recipe.cxx.empty()) command.push_back("--cxx=" + recipe.cxx);
  command += recipe.sources.empty() ? Words{support_folder() + "/product.cpp"} : recipe.sources;
  return {command + recipe.flags + options + Words{"-o", executable}};
}

Task plain_build(const Recipe& recipe, const std::string& executable) {
  Settings ours;
  const Words flags = take_options(Command::cxx, expand_response_files(recipe.flags), ours);
  return {backend_command(ours.cxx.empty() ? recipe.cxx : ours.cxx) + compile_flags() + Words{kOptimisation} +
          recipe.sources + flags + link_flags(flags, ours.has_static_runtime) +
          Words{"-w", "-o", executable}};
}

void require_built(const Ending& ending) {
  if (ending.succeeded()) return;
  llvm::errs() << ending.errors;
  throw Failure("the program does not compile");
}

// The ranks share this machine, whatever its number of cores, and each has threads. They run as the user who
// runs the other variants, even if that is root. Only Open MPI reads these, and the user's own values win.
void start_with_mpirun(Task& task, int ranks) {
  constexpr std::pair<const char*, const char*> kDefaults[] = {{"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                                               {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                                                               {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                                               {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}};
  for (const auto& [name, value] : kDefaults)
    if (std::getenv(name) == nullptr) task.variables[name] = value;
  task.command = Words{"mpirun", "-n", std::to_string(ranks)} + task.command;
}

Task start(const std::string& executable, int threads) {
  return {{executable},
          {{"OMP_NUM_THREADS", std::to_string(threads)},
           {"QUARTET_CHECK", ""},
           {"QUARTET_FORMAT", ""},
           {"QUARTET_ORIGINAL", ""},
           {"QUARTET_REPORT", ""}}};
}

}  // namespace

Program::Program(const Workshop& workshop, const Recipe& recipe, const std::vector<Variant>& variants)
    : workshop_(workshop), is_built_in_(recipe.sources.empty()) {
  for (const Variant& variant : variants) builds_[variant.options()];
  std::vector<Task> tasks;
  for (auto& [options, build] : builds_) {
    build.executable = workshop.path("variant" + std::to_string(tasks.size()));
    tasks.push_back(translated_build(recipe, options, build.executable));
  }
  if (!is_built_in_) tasks.push_back(plain_build(recipe, workshop.path("plain")));

  const std::vector<Ending> endings = [&] {
    Progress progress("compiling", tasks.size());
    return workshop.run_all(tasks, llvm::hardware_concurrency().compute_thread_count(),
                            [&] { progress.advance(); });
  }();
  require_built(endings.front());
  if (!is_built_in_) require_built(endings.back());
  auto ending = endings.begin();
  for (auto& [options, build] : builds_) {
    if (!ending->succeeded()) build.error = ending->complaint();
    ++ending;
  }
}

Task Program::task(const Variant& variant) const {
  Task task = start(builds_.at(variant.options()).executable, variant.hardware.threads);
  task.variables["QUARTET_REPORT"] = report_path();
  task.variables["QUARTET_FORMAT"] = variant.strategy.format;
  if (variant.is_original) task.variables["QUARTET_ORIGINAL"] = "1";
  if (variant.hardware.ranks > 0) start_with_mpirun(task, variant.hardware.ranks);
  return task;
}

Task Program::plain_task(int threads) const { return start(workshop_.path("plain"), threads); }

// LD_PRELOAD cannot name a path that has a blank.
Task Program::plain_task_with_false_clock(int threads) const {
  Task task = plain_task(threads);
  const auto prepend = [&](const char* name, const std::string& first) {
    const char* const rest = std::getenv(name);
    task.variables[name] = first + (rest != nullptr ? std::string(":") + rest : "");
  };
  prepend("LD_LIBRARY_PATH", support_folder());
  prepend("LD_PRELOAD", "libquartet_false_clock.so");
  return task;
}

}  // namespace quartet::compare
