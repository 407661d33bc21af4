#include "runtime/dependence/hazards.h"

#include <algorithm>
#include <cstdlib>

namespace quartet::detail {
namespace {

enum class Danger : std::uint8_t { none, between_parts, any_overlap };

long floor_divide(long numerator, long positive) {
  return numerator / positive - (numerator % positive < 0 ? 1 : 0);
}

// Whether [offset + m * stride, offset + m * stride + width) meets [0, span) for some m in [low, high].
bool lands_in(long span, long offset, long stride, long width, long low, long high) {
  if (low > high) return false;
  if (stride == 0) return offset < span && offset + width > 0;
  if (stride < 0) return lands_in(span, offset, -stride, width, -high, -low);
  const long first = std::max(low, floor_divide(-width - offset, stride) + 1);
  return first <= high && offset + first * stride < span;
}

bool strided_alike(const Loop& loop, const Access& one, const Access& other) {
  return one.kind == Access::Kind::strided && other.kind == Access::Kind::strided &&
         stride_of(loop, one) == stride_of(loop, other);
}

bool hits(const Loop& loop, const Access& access, Extent extent) {
  if (!described_extent(loop, access).overlaps(extent)) return false;
  return access.kind != Access::Kind::strided ||
         lands_in(static_cast<long>(extent.bytes()), static_cast<long>(access.base - extent.begin),
                  stride_of(loop, access), static_cast<long>(access.width), 0, loop.rows.count - 1);
}

bool may_overlap(const Loop& loop, const Access& write, const Access& other, bool strict) {
  if (!described_extent(loop, write).overlaps(described_extent(loop, other))) return false;
  if (!strided_alike(loop, write, other)) return true;
  const auto at_distances = [&](long low, long high) {
    return lands_in(static_cast<long>(write.width), static_cast<long>(other.base - write.base),
                    stride_of(loop, write), static_cast<long>(other.width), low, high);
  };
  const long furthest = loop.rows.count - 1;
  return at_distances(1, furthest) || at_distances(-furthest, -1) || (strict && at_distances(0, 0));
}

const QuartetScatter* scatter_of(const Loop& loop, int access) {
  const auto found = std::ranges::find(loop.all_scatters(), access, &QuartetScatter::access);
  return found != loop.all_scatters().end() ? *found : nullptr;
}

Danger danger_of_scatter(const Loop& loop, int write, int other, Reorderings reorderings) {
  if (loop.accesses[other].use != Use::scatter) return Danger::any_overlap;
  if (loop.product.kind == ProductForm::Kind::scatter && reorderings.reads_ahead) return Danger::none;
  const QuartetScatter* const first = scatter_of(loop, write);
  const QuartetScatter* const second = scatter_of(loop, other);
  const bool combine_alike = first != nullptr && second != nullptr && first->combine == second->combine;
  return combine_alike ? Danger::none : Danger::any_overlap;
}

Danger danger_of(const Loop& loop, int write_id, int other_id, Reorderings reorderings) {
  const Access& write = loop.accesses[write_id];
  const Access& other = loop.accesses[other_id];
  // The program's own directive runs the rows at once too, with private reductions. No inspector need look
  // for what that would get wrong.
  const bool is_vouched_for = loop.is_declared_parallel && !reorderings.reads_ahead &&
                              !reorderings.any_row_order && other.use == Use::read &&
                              other.kind == Access::Kind::indirect;
  // Such a variable is replaced by a private one even on a single thread.
  if (write.use == Use::reduce || other.use == Use::reduce) {
    return write_id == other_id || is_vouched_for ? Danger::none : Danger::any_overlap;
  }
  if (reorderings.any_entry_order && write.use == Use::write && write_id != other_id)
    return Danger::any_overlap;
  const bool feeds_control = other.feeds_control && !other.is_in_source;
  if (!reorderings.parallel && !reorderings.reads_ahead) {
    // Then only the row bound is read early. It has a known extent, and seldom a role.
    const bool may_be_bound = feeds_control && other.kind != Access::Kind::indirect &&
                              (other.role == Role::none || write.kind != Access::Kind::indirect);
    return may_be_bound ? Danger::any_overlap : Danger::none;
  }
  if (write.use == Use::scatter) return danger_of_scatter(loop, write_id, other_id, reorderings);
  if (other.use == Use::scatter) return danger_of_scatter(loop, other_id, write_id, reorderings);
  const bool is_kernels = other.is_in_source || (loop.dense.width > 0 && other.use == Use::read);
  if (is_vouched_for && reorderings.parallel) return Danger::none;
  if (feeds_control || other.role != Role::none || (reorderings.reads_ahead && is_kernels))
    return Danger::any_overlap;
  return reorderings.parallel ? Danger::between_parts : Danger::none;
}

AccessSet unproven(const Loop& loop) {
  return accesses_where(loop, [](const Access& access) { return !access.is_unaliased; });
}

}  // namespace

Hazards find_hazards(const Loop& loop, Reorderings reorderings, std::pmr::memory_resource* memory) {
  Hazards hazards(memory);
  const AccessSet tested = unproven(loop);
  for_each_access(tested & accesses_where(loop, writes), [&](int write) {
    for_each_access(tested, [&](int other) {
      const Danger danger = danger_of(loop, write, other, reorderings);
      const bool strict = danger == Danger::any_overlap;
      if (danger != Danger::none && may_overlap(loop, loop.accesses[write], loop.accesses[other], strict)) {
        hazards.push_back({write, other, strict});
      }
    });
  });
  if (loop.doubted_followers != 0) add_hazards_across(loop, loop.doubted_followers, hazards);
  return hazards;
}

void add_hazards_across(const Loop& loop, int boundary, Hazards& hazards) {
  for_each_access(accesses_where(loop, writes), [&](int write) {
    const int first = write < boundary ? boundary : 0, end = write < boundary ? loop.access_count : boundary;
    for (int other = first; other < end; ++other) {
      if (may_overlap(loop, loop.accesses[write], loop.accesses[other], false))
        hazards.push_back({write, other, true});
    }
  });
}

bool rows_are_independent(const Loop& loop) {
  const AccessSet tested = unproven(loop) & accesses_where(loop, [](const Access& access) {
                             return access.role == Role::none && !access.is_in_source;
                           });
  bool independent = true;
  for_each_access(
      tested & accesses_where(loop, [](const Access& access) { return access.use == Use::write; }),
      [&](int id) {
        const Access& write = loop.accesses[id];
        // A compiler gathers interleaved accesses at one place, so under two names they may change their
        // order.
        const bool is_interleaved = stride_of(loop, write) != static_cast<long>(write.width);
        for_each_access(tested, [&](int other) {
          independent =
              independent && !may_overlap(loop, write, loop.accesses[other], is_interleaved && other != id);
        });
      });
  return independent;
}

AccessSet accesses_of(std::span<const Hazard> hazards) {
  AccessSet set = 0;
  for (const Hazard& hazard : hazards) set |= only(hazard.write) | only(hazard.other);
  return set;
}

bool is_certain(const Loop& loop, const Hazard& hazard) {
  return strided_alike(loop, loop.accesses[hazard.write], loop.accesses[hazard.other]);
}

bool can_inspect(const Loop& loop) {
  const AccessSet read_ahead = unproven(loop) & accesses_where(loop, [](const Access& access) {
                                 return access.feeds_control && !access.is_in_source;
                               });
  // A write whose extent is all that is known may well keep to another part of the same container.
  const AccessSet placed_writes = accesses_where(
      loop, [](const Access& access) { return writes(access) && access.kind != Access::Kind::within; });
  bool safe = true;
  for_each_access(read_ahead, [&](int id) {
    const Access& read = loop.accesses[id];
    for_each_access(placed_writes, [&](int write_id) {
      const Access& write = loop.accesses[write_id];
      if (write.kind == Access::Kind::indirect ? write.base == read.base && write.base != 0
                                               : hits(loop, write, {read.base, read.base + 1})) {
        safe = safe && read.base == 0;
      }
    });
  });
  return safe;
}

}  // namespace quartet::detail
