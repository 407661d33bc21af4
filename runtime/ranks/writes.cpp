#include "runtime/ranks/writes.h"

#include <cstdlib>
#include <numeric>

#include "runtime/dependence/write_map.h"
#include "runtime/ranks/partition.h"
#include "runtime/ranks/placements.h"
#include "runtime/residency/residency.h"
#include "runtime/simd/buffer.h"

namespace quartet::detail::ranks {
namespace {

void clear(const QuartetScatter& scatter, Extent elements) {
  scatter.clear(pointer_to<void>(elements.begin + scatter.shift), elements.bytes() / scatter.element_size);
}

// Kept from run to run, and touched only where there are terms.
std::byte* room_for_terms(std::size_t bytes) {
  static auto* const room = new simd::Buffer<std::byte>;
  return room->ensure(bytes);
}

}  // namespace

Writes::Writes(const Loop& loop, Schedule& schedule) : loop_(&loop), schedule_(&schedule) {
  find_scatters();
  AccessSet left = accesses_where(loop, [](const Access& access) { return access.use == Use::write; });
  while (left != 0) {
    const int first = std::countr_zero(left);
    if (loop.accesses[first].kind == Access::Kind::strided) {
      add_strided(first, left);
    } else {
      add_inspected(first);
      left &= ~only(first);
    }
  }
}

void Writes::find_scatters() {
  AccessSet unexplained =
      accesses_where(*loop_, [](const Access& access) { return access.use == Use::scatter; });
  for (QuartetScatter* scatter : loop_->all_scatters()) {
    const Extent all = schedule_->hull(*loop_, scatter->access);
    const auto meets_it = [&](const Scattered& other) { return other.all.overlaps(all); };
    if (scatter->combine != nullptr && std::ranges::none_of(scatters_, meets_it))
      unexplained &= ~only(scatter->access);
    if (!all.empty()) scatters_.push_back({scatter, all});
  }
  if (unexplained != 0) obstacle_ = "its scatter cannot be made in parts";
}

// One run for each rank, as of y[i * width + k], can stay where it is written.
void Writes::add_inspected(int access) {
  std::vector<Runs> runs = schedule_->all_runs(*loop_, access);
  Stretch stretch = {
      only(access), {}, {}, loop_->accesses[access].is_floating, loop_->accesses[access].skipped_size};
  for (const Runs& of_rank : runs) stretch.all.add(stretch.of_ranks.emplace_back(hull_of(of_rank)));
  if (stretch.is_floating && std::ranges::all_of(runs, [](const Runs& each) { return each.size() == 1; }))
    return stretches_.push_back(std::move(stretch));
  pieces_.push_back({access, std::move(runs)});
}

// Writes such as y[3 * i], y[3 * i + 1] and y[3 * i + 2] make one stretch together.
void Writes::add_strided(int first, AccessSet& left) {
  const Loop& loop = *loop_;
  Access joined = loop.accesses[first];
  const long stride = stride_of(loop, joined);
  const auto pitch = static_cast<std::size_t>(std::labs(stride));
  AccessSet members = only(first);
  Extent row(joined.base, joined.base + joined.width);
  for (AccessSet before = 0; std::exchange(before, members) != members && row.bytes() < pitch;) {
    for_each_access(left & ~members, [&](int id) {
      const Access& other = loop.accesses[id];
      if (other.kind != Access::Kind::strided || stride_of(loop, other) != stride || other.base > row.end ||
          other.base + other.width < row.begin || other.is_floating != joined.is_floating)
        return;
      row.add({other.base, other.base + other.width});
      members |= only(id);
      joined.skipped_size = std::gcd(joined.skipped_size, other.skipped_size);
    });
  }
  if (row.bytes() != pitch) members = only(first);
  left &= ~members;
  if (row.empty()) return;
  if (row.bytes() != pitch) return pieces_.push_back({first, schedule_->all_runs(loop, first)});

  joined.last += row.begin - std::exchange(joined.base, row.begin);
  joined.width = pitch;
  Stretch& stretch = stretches_.emplace_back(
      Stretch{members, {}, described_extent(loop, joined), joined.is_floating, joined.skipped_size, joined});
  for (int rank = 0; rank < world.size; ++rank)
    stretch.of_ranks.push_back(described_extent(loop, joined, schedule_->rows_of_rank(rank)));
}

bool Writes::conflict(const Hazard& hazard) const {
  const auto stretch = std::ranges::find_if(
      stretches_, [&](const Stretch& each) { return (each.accesses & only(hazard.write)) != 0; });
  const auto pieces = std::ranges::find(pieces_, hazard.write, &Pieces::access);
  std::vector<WriteMap::Run> written;
  if (stretch == stretches_.end() && pieces == pieces_.end())
    written.push_back({schedule_->hull(*loop_, hazard.write), WriteMap::kSeveral});
  for (int rank = 0; rank < world.size; ++rank) {
    if (stretch != stretches_.end()) written.push_back({stretch->of_ranks[rank], rank});
    if (pieces == pieces_.end()) continue;
    for (const Extent run : pieces->of_ranks[rank]) written.push_back({run, rank});
  }
  return WriteMap(std::move(written)).conflicts(*loop_, {&hazard, 1}, schedule_->own_rows(), world.rank);
}

bool Writes::can_flow(const Hazard& hazard) const {
  const Access& other = loop_->accesses[hazard.other];
  // Past the end of its array, an unsure read may meet a write on some ranks only.
  return loop_->is_ordered && !hazard.strict && other.use == Use::read && !other.is_unsure &&
         !is_baseless(other) && std::ranges::any_of(stretches_, [&](const Stretch& each) {
           return each.strided && (each.accesses & only(hazard.write)) != 0;
         });
}

std::vector<Flow> Writes::flows(AccessSet written, AccessSet reads) const {
  std::vector<Flow> found;
  for (const Stretch& stretch : stretches_) {
    if (!stretch.strided || (stretch.accesses & written) == 0) continue;
    Flow& flow = found.emplace_back(Flow{*stretch.strided, 0});
    for_each_access(reads, [&](int id) {
      flow.reads |= schedule_->hull(*loop_, id).overlaps(stretch.all) ? only(id) : 0;
    });
  }
  return found;
}

void Writes::place() const {
  for (const Pieces& pieces : pieces_) make_whole(schedule_->hull(*loop_, pieces.access));
  for (const Stretch& stretch : stretches_) ranks::place(stretch.all).acquire(stretch.of_ranks);
  for (const Scattered& scatter : scatters_) ranks::place(scatter.all);
}

Loop Writes::begin(bool is_kept) {
  Loop loop = *loop_;
  if (scatters_.empty()) return loop;
  const auto reach = [&](const Scattered& scatter) {
    return schedule_->extents(loop, scatter.partial->access)[world.rank];
  };
  std::size_t bytes = 0;
  for (const Scattered& scatter : scatters_)
    bytes += simd::in_whole_lines(reach(scatter).bytes() + simd::kCacheLine);
  Address next = address_of(room_for_terms(bytes));
  for (Scattered& scatter : scatters_) {
    const Extent touched = reach(scatter);
    scatter.partial->shift = next + touched.begin % simd::kCacheLine - touched.begin;
    next += simd::in_whole_lines(touched.bytes() + simd::kCacheLine);
    begin_scatter(scatter, is_kept);
  }
  // A product has one scatter. The dense kernel would write to the array itself.
  loop.product.target += scatters_.front().partial->shift;
  loop.dense = {};
  return loop;
}

void Writes::begin_scatter(Scattered& scatter, bool is_kept) const {
  const QuartetScatter& partial = *scatter.partial;
  const auto index = [&](Address address) {
    return static_cast<long>(address - partial.base) / static_cast<long>(partial.element_size);
  };
  const std::vector<Extent> parts = extents_of(
      partition_for({index(scatter.all.begin), index(scatter.all.end)}), partial.base, partial.element_size);
  Shards& shards = ranks::place(scatter.all);
  shards.take_over(parts, loop_->accesses[partial.access].is_floating, partial.element_size);

  const Ownership& owners = shards.owners();
  const std::vector<Extent> hulls = schedule_->extents(*loop_, partial.access);
  if (is_kept) {
    scatter.kept_halo = &schedule_->halo(partial.access, owners, hulls, partial.base, [&] {
      return schedule_->own_runs(*loop_, partial.access,
                                 [&](Extent hull) { return owners.is_valid_on(world.rank, hull); });
    });
  } else {
    scatter.unkept_halo = Transfer::of_known_needs(owners, hulls, partial.base);
  }
  scatter.halo().for_each_received(partial.base, [&](Extent run) { clear(partial, run); });
  scatter.own = common_part(parts[world.rank], hulls[world.rank]);
  clear(partial, scatter.own);
}

void Writes::end_scatter(Scattered& scatter) const {
  QuartetScatter& partial = *scatter.partial;
  const Address shift = std::exchange(partial.shift, 0);
  // The host adds up the terms.
  for (const Extent bytes : {scatter.all, moved(scatter.all, shift)}) device_placements()->evict(bytes);
  scatter.halo().fold(partial.base, partial.base + shift, partial.combine, partial.element_size, [&] {
    partial.combine(pointer_to<void>(scatter.own.begin), pointer_to<void>(scatter.own.begin + shift),
                    scatter.own.bytes() / partial.element_size);
  });
}

void Writes::end() {
  for (Scattered& scatter : scatters_) end_scatter(scatter);
  for (const Stretch& stretch : stretches_)
    ranks::place(stretch.all).give(stretch.of_ranks, stretch.is_floating, stretch.grain);
  for (const Pieces& pieces : pieces_) {
    const Address base = loop_->accesses[pieces.access].base;
    Transfer::of_writes(pieces.of_ranks, base).run(base, loop_->accesses[pieces.access].skipped_size);
  }
}

}  // namespace quartet::detail::ranks
