#include "runtime/ranks/exchange.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <functional>
#include <numeric>
#include <thread>

#include "runtime/ranks/account.h"
#include "runtime/ranks/journal.h"

namespace quartet::detail::ranks {
namespace {

// The rank that is waited for may need this processor, and MPICH never lets go of it. Sooner would delay
// short waits.
constexpr double kSecondsBeforeYielding = 50e-6;
// MPI counts in ints.
constexpr std::size_t kLargestMessage = std::size_t{1} << 30;
// How long a rank waits before it probes, and between its looks at others' probes. No result depends on it.
constexpr double kSecondsBetweenLooks = 0.25;
// A rank that has waited that long stops spinning.
constexpr std::chrono::microseconds kNap(100);

// Calls `start(offset, bytes)` for each message.
template <class Start>
void for_each_message(std::size_t bytes, const Start& start) {
  for (std::size_t done = 0; done < bytes; done += kLargestMessage)
    start(done, static_cast<int>(std::min(bytes - done, kLargestMessage)));
}

}  // namespace

void Exchange::send(int to, const void* data, std::size_t bytes) {
  for_each_message(bytes, [&](std::size_t offset, int size) {
    MPI_Isend(static_cast<const std::byte*>(data) + offset, size, MPI_BYTE, to, stamp_tag(), world.data,
              &requests_.emplace_back());
    if (Account* const account = Charge::present(); account != nullptr && to != world.rank) {
      ++account->messages;
      account->bytes += size;
    }
  });
}

void Exchange::receive(int from, void* data, std::size_t bytes) {
  for_each_message(bytes, [&](std::size_t offset, int size) {
    MPI_Irecv(static_cast<std::byte*>(data) + offset, size, MPI_BYTE, from, stamp_tag(), world.data,
              &requests_.emplace_back());
  });
}

void Exchange::wait() {
  if (requests_.empty()) return;
  const auto is_done = [&] {
    int done = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
  };
  const double start = MPI_Wtime();
  double last_look = start;
  for (bool has_probed = false; !is_done();) {
    if (has_probed) std::this_thread::sleep_for(kNap);
    const double waited = MPI_Wtime() - last_look;
    if (waited > kSecondsBeforeYielding) std::this_thread::yield();
    if (waited < kSecondsBetweenLooks) continue;
    if (!std::exchange(has_probed, true)) send_probes();
    answer_probes();
    last_look = MPI_Wtime();
  }
  requests_.clear();
  if (Account* const account = Charge::present()) account->waiting_seconds += MPI_Wtime() - start;
}

// Each round doubles what a rank has, counting from itself.
void all_gather_bytes(const void* own, std::size_t bytes, void* all) {
  if (bytes == 0) return;
  auto* const out = static_cast<std::byte*>(all);
  std::memcpy(out, own, bytes);
  Exchange exchange;
  for (int known = 1; known < world.size; known *= 2) {
    const std::size_t more = std::min(known, world.size - known) * bytes;
    exchange.receive((world.rank + known) % world.size, out + known * bytes, more);
    exchange.send((world.rank + world.size - known) % world.size, out, more);
    exchange.wait();
  }
  std::rotate(out, out + (world.size - world.rank) * bytes, out + world.size * bytes);
  close_chapter();
}

unsigned on_any_rank(unsigned bits) {
  const std::vector<unsigned> all = all_gather(bits);
  return std::reduce(all.begin(), all.end(), 0U, std::bit_or());
}

}  // namespace quartet::detail::ranks
