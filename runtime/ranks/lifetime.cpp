// Starts MPI before the program's own static objects are made, and finishes it after they are gone.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "quartet/ranks.h"
#include "runtime/ranks/account.h"
#include "runtime/ranks/exchange.h"
#include "runtime/ranks/journal.h"
#include "runtime/ranks/storage.h"
#include "runtime/ranks/streams.h"
#include "runtime/support/fatal.h"
#include "runtime/support/report.h"

namespace quartet::detail::ranks {
namespace {

pid_t own_process = 0;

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
  if (getpid() != own_process) return;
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

void start() {
  int support = MPI_THREAD_SINGLE, has_bound = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &support);
  if (support < MPI_THREAD_MULTIPLE) fatal("--mpi needs an MPI library that supports MPI_THREAD_MULTIPLE");
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);
  MPI_Comm_dup(MPI_COMM_WORLD, &world.data);
  MPI_Comm_dup(MPI_COMM_WORLD, &world.control);
  int* largest_tag = nullptr;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest_tag), &has_bound);
  world.largest_tag = *largest_tag;
  own_rank = world.rank;
  own_process = getpid();
  on_exit(finish, nullptr);
  if (world.size == 1) return;
  take_settings_of_root();
  fatal_handler = end_job;
  join_streams();
}

}  // namespace
}  // namespace quartet::detail::ranks

// The link flags of --mpi name it, so that it is part of every program.
extern "C" [[gnu::constructor(101)]] void quartet_start_ranks() { quartet::detail::ranks::start(); }
