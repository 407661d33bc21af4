// All data goes from rank to rank through an Exchange, which never waits for ever: see journal.h. That is why
// the collectives here are built on it, and not on MPI's collectives, which may not be mismatched.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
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
void all_gather_bytes(const void* own, std::size_t bytes, void* all);

// Every rank gives as many elements.
template <class T>
std::vector<T> all_gather_arrays(std::span<const T> own) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<T> all(own.size() * world.size);
  all_gather_bytes(own.data(), own.size_bytes(), all.data());
  return all;
}

template <class T>
std::vector<T> all_gather(const T& own) {
  return all_gather_arrays<T>({&own, 1});
}

// Each rank gives any number of elements.
template <class List>
std::vector<List> all_gather_lists(const List& own) {
  const std::vector<std::size_t> sizes = all_gather(own.size());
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

// Sends each rank its list. Returns what comes, by rank.
template <class T>
std::vector<T> all_to_all(const std::vector<std::vector<T>>& sent) {
  std::vector<std::size_t> sent_sizes(world.size), sizes(world.size);
  Exchange exchange;
  for (int rank = 0; rank < world.size; ++rank) {
    sent_sizes[rank] = sent[rank].size();
    exchange.receive(rank, &sizes[rank], sizeof sizes[rank]);
    exchange.send(rank, &sent_sizes[rank], sizeof sent_sizes[rank]);
  }
  exchange.wait();
  std::vector<T> received(std::reduce(sizes.begin(), sizes.end()));
  for (std::size_t rank = 0, start = 0; rank < sizes.size(); start += sizes[rank++]) {
    exchange.receive(static_cast<int>(rank), received.data() + start, sizes[rank] * sizeof(T));
    exchange.send(static_cast<int>(rank), sent[rank].data(), sent_sizes[rank] * sizeof(T));
  }
  exchange.wait();
  return received;
}

// Likewise with the items that are picked for each, each of `width` elements.
template <class T>
std::vector<T> all_to_all(const std::vector<T>& items, std::size_t width,
                          const std::vector<std::vector<std::uint32_t>>& picks) {
  std::vector<std::vector<T>> sent(world.size);
  for (int rank = 0; rank < world.size; ++rank) {
    sent[rank].resize(picks[rank].size() * width);
    T* next = sent[rank].data();
    for (const std::uint32_t item : picks[rank]) next = std::copy_n(items.data() + item * width, width, next);
  }
  return all_to_all(sent);
}

// The bits that are set on some rank.
unsigned on_any_rank(unsigned bits);

}  // namespace quartet::detail::ranks
