#include "runtime/ranks/transfer.h"

#include <cstring>
#include <functional>

#include "runtime/device/mirror.h"
#include "runtime/support/extents.h"

namespace quartet::detail::ranks {
namespace {

// Copying a run this long costs about as much as a message of its own.
constexpr std::size_t kLongRun = 1 << 15;
// Likewise for a copy to or from a device.
constexpr std::size_t kLongGap = 1 << 16;

// Most runs of a graph's halo are one double long, and a call would cost more than their copy.
void copy_run(void* to, const void* from, std::size_t bytes) {
  bytes == sizeof(double) ? std::memcpy(to, from, sizeof(double)) : std::memcpy(to, from, bytes);
}

template <std::size_t kGrain>
void store_changes(std::byte* to, const std::byte* from, std::size_t bytes) {
  for (std::size_t k = 0; k < bytes; k += kGrain) {
    if (std::memcmp(to + k, from + k, kGrain) != 0) std::memcpy(to + k, from + k, kGrain);
  }
}

void store_run(std::byte* to, const std::byte* from, std::size_t bytes, std::size_t grain) {
  if (grain == 0) return copy_run(to, from, bytes);
  if ((grain | bytes) % sizeof(double) == 0) return store_changes<sizeof(double)>(to, from, bytes);
  ((grain | bytes) % sizeof(float) == 0 ? store_changes<sizeof(float)> : store_changes<1>)(to, from, bytes);
}

}  // namespace

bool Transfer::Link::is_direct() const { return runs.size() == 1 || bytes >= runs.size() * kLongRun; }

Extent Transfer::Link::hull(Address origin) const {
  return {origin + runs.front().offset, origin + runs.back().offset + runs.back().bytes};
}

void Transfer::Link::pack(Address origin) {
  buffer.resize(bytes);
  std::byte* next = buffer.data();
  for (const Run& run : runs)
    copy_run(std::exchange(next, next + run.bytes), pointer_to<void>(origin + run.offset), run.bytes);
}

void Transfer::Link::unpack(Address origin, std::size_t grain) const {
  const std::byte* next = buffer.data();
  for (const Run& run : runs)
    store_run(pointer_to<std::byte>(origin + run.offset), std::exchange(next, next + run.bytes), run.bytes,
              grain);
}

void Transfer::Link::combine(Address origin, Combiner combiner, std::size_t element_bytes) const {
  const std::byte* next = buffer.data();
  for (const Run& run : runs) {
    combiner(pointer_to<void>(origin + run.offset), std::exchange(next, next + run.bytes),
             run.bytes / element_bytes);
  }
}

void Transfer::add(std::vector<Link>& links, int rank, Extent run, Address origin) {
  auto link = std::ranges::lower_bound(links, rank, {}, &Link::rank);
  if (link == links.end() || link->rank != rank) link = links.insert(link, {rank});
  link->runs.push_back({run.begin - origin, run.bytes()});
  link->bytes += run.bytes();
}

void Transfer::add_need(const Ownership& owners, int rank, Extent need, Address origin) {
  owners.for_each_in(need, [&](Extent part, int owner) {
    if (owner == rank) return;
    if (rank == world.rank) add(incoming_, owner, part, origin);
    if (owner == world.rank) add(outgoing_, rank, part, origin);
  });
}

Transfer Transfer::of_known_needs(const Ownership& owners, std::span<const Runs> needs, Address origin) {
  Transfer transfer;
  for (int rank = 0; rank < world.size; ++rank) {
    for (const Extent need : needs[rank]) transfer.add_need(owners, rank, need, origin);
  }
  return transfer;
}

Transfer Transfer::of_known_needs(const Ownership& owners, RankExtents needs, Address origin) {
  Transfer transfer;
  for (int rank = 0; rank < world.size; ++rank) transfer.add_need(owners, rank, needs[rank], origin);
  return transfer;
}

Transfer Transfer::of_own_needs(const Ownership& owners, const Runs& needs, RankExtents hulls,
                                Address origin) {
  // The hulls say who may need something of whom, and only those ranks talk.
  Transfer transfer = of_known_needs(owners, hulls, origin);
  for (Link& link : transfer.incoming_) link = {link.rank};
  for (const Extent need : needs) transfer.add_need(owners, world.rank, need, origin);

  Exchange exchange;
  std::vector<std::size_t> asked, offered(transfer.outgoing_.size());
  for (const Link& link : transfer.incoming_) asked.push_back(link.runs.size());
  for (std::size_t k = 0; k < asked.size(); ++k)
    exchange.send(transfer.incoming_[k].rank, &asked[k], sizeof asked[k]);
  for (std::size_t k = 0; k < offered.size(); ++k)
    exchange.receive(transfer.outgoing_[k].rank, &offered[k], sizeof offered[k]);
  exchange.wait();

  for (const Link& link : transfer.incoming_)
    exchange.send(link.rank, link.runs.data(), link.runs.size() * sizeof(Run));
  for (std::size_t k = 0; k < offered.size(); ++k) {
    Link& link = transfer.outgoing_[k];
    link.runs.resize(offered[k]);
    exchange.receive(link.rank, link.runs.data(), offered[k] * sizeof(Run));
  }
  exchange.wait();

  for (Link& link : transfer.outgoing_) {
    link.bytes = 0;
    for (const Run& run : link.runs) link.bytes += run.bytes;
  }
  for (std::vector<Link>* links : {&transfer.incoming_, &transfer.outgoing_})
    std::erase_if(*links, [](const Link& link) { return link.runs.empty(); });
  return transfer;
}

Transfer Transfer::of_writes(std::span<const Runs> written, Address origin) {
  Transfer transfer;
  for (int rank = 0; rank < world.size; ++rank) {
    if (rank == world.rank) continue;
    for (const Extent run : written[rank]) add(transfer.incoming_, rank, run, origin);
    for (const Extent run : written[world.rank]) add(transfer.outgoing_, rank, run, origin);
  }
  return transfer;
}

template <class Visit>
void Transfer::for_each_on_device(const std::vector<Link>& links, Address origin, const Visit& visit) {
  Placements* const placements = device_placements();
  if (placements == nullptr || placements->empty()) return;
  std::vector<Extent> spans;
  for (const Link& link : links) {
    for (const Run& run : link.runs) spans.emplace_back(origin + run.offset, origin + run.offset + run.bytes);
  }
  sort_and_join(spans, kLongGap);
  for (const Extent span : spans)
    placements->for_each_at<Mirror>(span, [&](Mirror& mirror) { visit(mirror, span); });
}

void Transfer::start(Exchange& exchange, Address origin, std::size_t grain) {
  start_receiving(exchange, origin, grain);
  start_sending(exchange, origin);
}

void Transfer::start_receiving(Exchange& exchange, Address origin, std::size_t grain) {
  grain_ = grain;
  for_each_on_device(incoming_, origin, std::mem_fn(&Mirror::fetch));
  for (Link& link : incoming_) {
    if (grain != 0 || !link.is_direct()) link.buffer.resize(link.bytes);
    if (!link.is_direct()) {
      exchange.receive(link.rank, link.buffer.data(), link.bytes);
      continue;
    }
    std::byte* next = link.buffer.data();
    for (const Run& run : link.runs) {
      exchange.receive(
          link.rank,
          grain != 0 ? std::exchange(next, next + run.bytes) : pointer_to<void>(origin + run.offset),
          run.bytes);
    }
  }
}

void Transfer::start_sending(Exchange& exchange, Address origin) {
  for_each_on_device(outgoing_, origin, std::mem_fn(&Mirror::fetch));
  for (Link& link : outgoing_) {
    if (link.is_direct()) {
      for (const Run& run : link.runs)
        exchange.send(link.rank, pointer_to<void>(origin + run.offset), run.bytes);
    } else {
      link.pack(origin);
      exchange.send(link.rank, link.buffer.data(), link.bytes);
    }
  }
}

void Transfer::finish(Address origin) const {
  for (const Link& link : incoming_) {
    if (grain_ != 0 || !link.is_direct()) link.unpack(origin, grain_);
    if (Placements* const placements = device_placements()) placements->forget(link.hull(origin));
  }
  for_each_on_device(incoming_, origin, std::mem_fn(&Mirror::take_change));
}

void Transfer::run(Address origin, std::size_t grain) {
  Exchange exchange;
  start(exchange, origin, grain);
  exchange.wait();
  finish(origin);
}

void Transfer::receive(Address origin, std::size_t grain) {
  Exchange exchange;
  start_receiving(exchange, origin, grain);
  exchange.wait();
  finish(origin);
}

void Transfer::send_back(Address origin) {
  Exchange exchange;
  for (Link& link : outgoing_) {
    link.buffer.resize(link.bytes);
    exchange.receive(link.rank, link.buffer.data(), link.bytes);
  }
  for (Link& link : incoming_) {
    link.pack(origin);
    exchange.send(link.rank, link.buffer.data(), link.bytes);
  }
  exchange.wait();
}

bool Transfer::may_receive_into(Extent extent, Address origin) const {
  return std::ranges::any_of(incoming_, [&](const Link& link) { return extent.overlaps(link.hull(origin)); });
}

}  // namespace quartet::detail::ranks
