// All data goes from rank to rank through an Exchange, which never waits for ever: see journal.h. That is why
// gathering is built on it, and not on MPI's collectives, which may not be mismatched.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include "runtime/ranks/world.h"

namespace quartet::detail::ranks {

// Messages in flight. Two ranks must start theirs in the same order. Empty ones are not sent.
class Exchange {
 public:
  void send(int to, const void* data, std::size_t bytes);
  void receive(int from, void* data, std::size_t bytes);
  void wait();

 private:
  std::vector<MPI_Request> requests_;
};

// Fills `all` with every rank's `bytes` bytes, in the order of the ranks.
void gather_bytes(const void* own, std::size_t bytes, void* all);

// Every rank gives as many elements.
template <class T>
std::vector<T> gather_arrays(std::span<const T> own) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<T> all(own.size() * world.size);
  gather_bytes(own.data(), own.size_bytes(), all.data());
  return all;
}

template <class T>
std::vector<T> gather(const T& own) {
  return gather_arrays<T>({&own, 1});
}

// Each rank gives any number of elements.
template <class List>
std::vector<List> gather_lists(const List& own) {
  const std::vector<std::size_t> sizes = gather(own.size());
  std::vector<List> all(world.size);
  Exchange exchange;
  for (int rank = 0; rank < world.size; ++rank) {
    if (rank == world.rank) continue;
    all[rank].resize(sizes[rank]);
    exchange.receive(rank, all[rank].data(), std::span(all[rank]).size_bytes());
    exchange.send(rank, own.data(), std::span(own).size_bytes());
  }
  all[world.rank] = own;
  exchange.wait();
  return all;
}

// The bits that are set on some rank.
unsigned on_any_rank(unsigned bits);

}  // namespace quartet::detail::ranks
