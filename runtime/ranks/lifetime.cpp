// Starts MPI before the program's own static objects are made, and finishes it after they are gone.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "quartet/ranks.h"
#include "runtime/ranks/account.h"
#include "runtime/ranks/exchange.h"
#include "runtime/ranks/journal.h"
#include "runtime/ranks/storage.h"
#include "runtime/ranks/streams.h"
#include "runtime/support/fatal.h"

namespace quartet::detail::ranks {
namespace {

pid_t own_process = 0;

// Rank 0's status is the job's. An error that it has not had must not go unseen.
void compare_statuses(int status) {
  const std::vector<int> statuses = gather(status);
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
    report_accounts();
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
  fatal_handler = end_job;
  join_streams();
}

}  // namespace
}  // namespace quartet::detail::ranks

// The link flags of --mpi name it, so that it is part of every program.
extern "C" [[gnu::constructor(101)]] void quartet_start_ranks() { quartet::detail::ranks::start(); }
