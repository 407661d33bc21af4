// The job: its ranks, and how it ends on an error. MPI is started before main() and finished after it.
#pragma once

#include <mpi.h>
#include <sys/types.h>

#include <string>

namespace quartet::detail::ranks {

struct World {
  int rank = 0, size = 1;
  MPI_Comm data = {};     // whose tags are stamps: see journal.h
  MPI_Comm control = {};  // whose tags are below
  int largest_tag = 0;
  pid_t process = 0;             // a forked child is no rank
  bool root_may_differ = false;  // see replicas.h
};

enum ControlTag : int { kErrorTag, kInputTag, kReceiptTag, kProbeTag };

// Before MPI starts and after it has finished, there is one rank.
extern constinit World world;

// Ends every rank with a non-zero status. However many call it, rank 0 prints one message.
[[noreturn]] void end_job(const std::string& message);

// Takes one control message with this tag, if there is one.
bool try_receive(int from, ControlTag tag, std::string& message);

}  // namespace quartet::detail::ranks
