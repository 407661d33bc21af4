// A communication schedule: the runs of one array that this rank sends to and receives from each other rank.
// They count from an *origin*, so one Transfer serves every vector that is owned alike.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/ranks/exchange.h"
#include "runtime/ranks/ownership.h"

namespace quartet::detail::ranks {

// Disjoint, and in rising order.
using Runs = std::vector<Extent>;

// Combines partial results into `totals`, element by element.
using Combiner = void (*)(void* totals, const void* partial, std::size_t elements);

class Transfer {
 public:
  Transfer() = default;

  // Every rank knows what each needs, so this sends nothing.
  static Transfer of_known_needs(const Ownership& owners, std::span<const Runs> needs, Address origin);
  static Transfer of_known_needs(const Ownership& owners, RankExtents needs, Address origin);
  // Each rank knows only its own needs, and the hulls of all. It tells the owners.
  static Transfer of_own_needs(const Ownership& owners, const Runs& needs, RankExtents hulls, Address origin);
  // Each rank sends all others what it has written.
  static Transfer of_writes(std::span<const Runs> written, Address origin);

  // Unless `grain` is 0, the runs may hold elements of that size which the program has not written, and which
  // may be read-only. Then only those that differ are stored.
  void start(Exchange& exchange, Address origin, std::size_t grain);
  // After the exchange is over. No loop may have run on the device meanwhile.
  void finish(Address origin) const;
  void run(Address origin, std::size_t grain = 0);
  // Its two halves, for ranks that take them at different times.
  bool sends() const { return !outgoing_.empty(); }
  void start_sending(Exchange& exchange, Address origin);
  void receive(Address origin, std::size_t grain);

  // The other way: what would be received is sent, from `terms`, and its owner combines it, in the order of
  // the ranks. `own_turn` is called between the lower ranks and the higher.
  template <class OwnTurn>
  void fold(Address origin, Address terms, Combiner combine, std::size_t element_bytes,
            const OwnTurn& own_turn) {
    send_back(terms);
    const auto higher = std::ranges::upper_bound(outgoing_, world.rank, {}, &Link::rank);
    for (const Link& link : std::span(outgoing_.begin(), higher))
      link.combine(origin, combine, element_bytes);
    own_turn();
    for (const Link& link : std::span(higher, outgoing_.end())) link.combine(origin, combine, element_bytes);
  }

  // What would be received is sent instead, and the other way round.
  Transfer reversed() && { return incoming_.swap(outgoing_), std::move(*this); }

  template <class Visit>
  void for_each_received(Address origin, const Visit& visit) const {
    for (const Link& link : incoming_) {
      for (const Run& run : link.runs) visit(Extent(origin + run.offset, origin + run.offset + run.bytes));
    }
  }
  // It may say so wrongly.
  bool may_receive_into(Extent extent, Address origin) const;

 private:
  struct Run {
    Address offset;
    std::size_t bytes;
  };

  struct Link {
    int rank = 0;
    std::vector<Run> runs = {};
    std::size_t bytes = 0;
    std::vector<std::byte> buffer = {};

    // Then its runs travel as they lie, in a message each.
    bool is_direct() const;
    Extent hull(Address origin) const;
    void pack(Address origin);
    void unpack(Address origin, std::size_t grain) const;
    void combine(Address origin, Combiner combiner, std::size_t element_bytes) const;
  };

  static void add(std::vector<Link>& links, int rank, Extent run, Address origin);
  void add_need(const Ownership& owners, int rank, Extent need, Address origin);
  void start_receiving(Exchange& exchange, Address origin, std::size_t grain);
  void send_back(Address origin);
  // Calls `visit(mirror, bytes)` for what this rank's device has of the runs, and of short gaps between them.
  template <class Visit>
  static void for_each_on_device(const std::vector<Link>& links, Address origin, const Visit& visit);

  std::vector<Link> incoming_, outgoing_;  // by rising rank
  std::size_t grain_ = 0;
};

}  // namespace quartet::detail::ranks
