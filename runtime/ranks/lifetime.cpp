#include "runtime/ranks/lifetime.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ranges>
#include <sstream>
#include <utility>

#include "runtime/device/device.h"
#include "runtime/ranks/account.h"
#include "runtime/ranks/exchange.h"
#include "runtime/ranks/journal.h"
#include "runtime/ranks/storage.h"
#include "runtime/ranks/streams.h"
#include "runtime/support/fatal.h"
#include "runtime/support/report.h"

namespace quartet::detail::ranks {
namespace {

std::vector<void*>& libraries() {
  static auto* const handles = new std::vector<void*>;
  return *handles;
}

bool is_in_program(void* handle) {
  Dl_info symbol;
  link_map* module = nullptr;
  return dladdr1(handle, &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0 ||
         module->l_prev == nullptr;
}

// Rank 0's status is the job's. An error that it has not had must not go unseen.
void compare_statuses(int status) {
  const std::vector<int> statuses = all_gather(status);
  const auto failed = std::ranges::find_if(statuses, [](int each) { return each != 0; });
  if (failed == statuses.end() || failed == statuses.begin()) return;
  if (failed - statuses.begin() == world.rank) {
    end_job("rank " + std::to_string(world.rank) + " has ended with status " + std::to_string(status) +
            last_words());
  }
  for (;;) pause();
}

void finish(int status, void* /*context*/) {
  if (getpid() != world.process) return;
  // The loader would destroy their static objects only together with MPI's own, too late to finish it.
  for (void* const handle : libraries() | std::views::reverse) abi::__cxa_finalize(handle);
  const bool is_root = world.rank == 0;
  if (world.size > 1) {
    std::fflush(stdout);
    if (status != 0) leave_last_words(last_words());
    rendezvous();
    note(nullptr, "the end of the program");
    compare_statuses(status);
    if (reporting()) report_accounts();
    close_journal();
    part_streams();
  }
  fatal_handler = nullptr;
  world = {};
  MPI_Finalize();
  if (is_root) return;
  // The report is rank 0's to write.
  std::fflush(nullptr);
  std::_Exit(EXIT_SUCCESS);
}

// mpirun hands its variables only to the ranks on its own machine, but all must choose alike.
void take_settings_of_root() {
  std::string variables;
  std::vector<std::string> own_names;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view variable = *each;
    if (!variable.starts_with("QUARTET_")) continue;
    variables.append(variable).push_back('\0');
    own_names.emplace_back(variable.substr(0, variable.find('=')));
  }
  auto bytes = static_cast<int>(variables.size());
  MPI_Bcast(&bytes, 1, MPI_INT, 0, world.control);
  variables.resize(bytes);
  MPI_Bcast(variables.data(), bytes, MPI_CHAR, 0, world.control);
  if (world.rank == 0) return;

  for (const std::string& name : own_names) unsetenv(name.c_str());
  std::istringstream text(variables);
  for (std::string name, value; std::getline(text, name, '=') && std::getline(text, value, '\0');)
    setenv(name.c_str(), value.c_str(), 1);
}

int rank_on_machine() {
  MPI_Comm machine = {};
  int rank = 0;
  MPI_Comm_split_type(world.control, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &rank);
  MPI_Comm_free(&machine);
  return rank;
}

void start() {
  int support = MPI_THREAD_SINGLE, has_bound = 0, has_started = 0;
  MPI_Initialized(&has_started);
  if (has_started != 0)
    fatal(
        "--mpi must start MPI itself, but other code has: drop --mpi if the program has its own MPI, or "
        "--static-runtime if more than one of its parts is linked with it");
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &support);
  if (support < MPI_THREAD_MULTIPLE) fatal("--mpi needs an MPI library that supports MPI_THREAD_MULTIPLE");
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);
  MPI_Comm_dup(MPI_COMM_WORLD, &world.data);
  MPI_Comm_dup(MPI_COMM_WORLD, &world.control);
  int* largest_tag = nullptr;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest_tag), &has_bound);
  world.largest_tag = *largest_tag;
  world.process = getpid();
  if (world.size == 1) return;
  take_settings_of_root();
  Device::set_local_rank(rank_on_machine());
  fatal_handler = end_job;
  join_streams();
}

}  // namespace

int join_job(void* handle, bool uses_is_root) {
  static bool has_started = false;
  const bool is_first = !std::exchange(has_started, true), is_program = is_in_program(handle);
  if (is_first) start();
  // What a library registers before the program has started runs after the loader's own handler.
  if (is_first || is_program) on_exit(finish, nullptr);
  if (!is_program) libraries().push_back(handle);
  world.root_may_differ |= uses_is_root;
  return world.rank;
}

}  // namespace quartet::detail::ranks
