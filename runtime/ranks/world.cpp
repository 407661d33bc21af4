#include "runtime/ranks/world.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "runtime/ranks/streams.h"

namespace quartet::detail::ranks {
namespace {

// After this long, rank 0 is taken to be past printing another's error.
constexpr std::chrono::seconds kPatienceWithRoot(20);

}  // namespace

constinit World world;

void end_job(const std::string& message) {
  static std::atomic<bool> is_ending = false;
  if (is_ending.exchange(true)) {
    for (;;) pause();
  }
  if (world.rank != 0) {
    MPI_Send(message.data(), static_cast<int>(message.size()), MPI_CHAR, 0, kErrorTag, world.control);
    std::this_thread::sleep_for(kPatienceWithRoot);
    restore_errors();
  }
  // A thread that waits for a vector may hold either stream's lock.
  if (ftrylockfile(stdout) == 0) std::fflush(stdout);
  dprintf(STDERR_FILENO, "quartet: error: %s\n", message.c_str());
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);
}

bool try_receive(int from, ControlTag tag, std::string& message) {
  int has_come = 0, bytes = 0;
  MPI_Message found = MPI_MESSAGE_NULL;
  MPI_Status status;
  MPI_Improbe(from, tag, world.control, &has_come, &found, &status);
  if (has_come == 0) return false;
  MPI_Get_count(&status, MPI_CHAR, &bytes);
  message.resize(bytes);
  MPI_Mrecv(message.data(), bytes, MPI_CHAR, &found, MPI_STATUS_IGNORE);
  return true;
}

}  // namespace quartet::detail::ranks
