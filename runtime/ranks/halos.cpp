#include "runtime/ranks/halos.h"

#include <array>

#include "runtime/ranks/placements.h"

namespace quartet::detail::ranks {

void Halos::fetch_hulls(AccessSet accesses) const {
  for (Shards* const shards : placed_shards()) {
    std::vector<Runs> needs;
    for_each_access(shards->is_whole() ? 0 : accesses, [&](int access) {
      if (!shards->bytes().overlaps(schedule_.hull(loop_, access))) return;
      const std::vector<Extent> read = schedule_.extents(loop_, access);
      if (shards->owners().serves(read)) return;
      needs.resize(world.size);
      for (int rank = 0; rank < world.size; ++rank) {
        if (const Extent part = common_part(read[rank], shards->bytes()); !part.empty())
          needs[rank].push_back(part);
      }
    });
    for (Runs& runs : needs) sort_and_join(runs);
    if (!needs.empty()) shards->fetch(needs);
  }
}

void Halos::start(AccessSet accesses, bool is_kept) {
  const AccessSet inspected = is_kept ? inspected_accesses(loop_) : 0;
  fetch_hulls(accesses & ~inspected);
  for_each_access(accesses & inspected, [&](int access) {
    const Address base = loop_.accesses[access].base;
    start(access, schedule_.extents(loop_, access), base, [&](const Ownership& owners) {
      return schedule_.own_runs(loop_, access,
                                [&](Extent hull) { return owners.is_valid_on(world.rank, hull); });
    });
    const Extent interior = schedule_.interior_hull(loop_, access);
    interior_waits_ |= std::ranges::any_of(
        pending_, [&](const Pending& each) { return each.halo->may_receive_into(interior, each.origin); });
  });
}

void Halos::start(int user, RankExtents hulls, Address origin,
                  const std::function<Runs(const Ownership&)>& find_needs) {
  for (Shards* const shards : placed_shards()) {
    const Ownership& owners = shards->owners();
    const std::array key = {static_cast<Address>(schedule_.number()), static_cast<Address>(user),
                            origin - shards->bytes().begin};
    if (owners.serves(hulls) || !shards->is_due(hash_bytes(key.data(), sizeof key))) continue;
    // Two messages may not arrive in the same place at once, and a new halo may displace an old one.
    if (std::ranges::any_of(
            pending_, [&](const Pending& each) { return each.shards == shards || each.origin == origin; }))
      finish();
    Transfer& halo = schedule_.halo(user, owners, hulls, origin, [&] { return find_needs(owners); });
    halo.start(exchange_, origin, shards->grain());
    pending_.push_back({shards, &halo, origin});
  }
}

void Halos::finish() {
  exchange_.wait();
  for (const Pending& each : pending_) each.halo->finish(each.origin);
  pending_.clear();
}

}  // namespace quartet::detail::ranks
