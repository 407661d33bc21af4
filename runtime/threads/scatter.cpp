#include "runtime/threads/scatter.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/simd/buffer.h"
#include "runtime/threads/crew.h"
#include "runtime/threads/partition.h"

namespace quartet::detail {
namespace {

using Buffer = ScatterPartial::Buffer;

// Costs, as multiples of running one entry: clearing and merging one element; walking one entry for its hull.
constexpr double kElementCost = 0.75;
constexpr double kWalkCost = 0.4;

std::vector<ScatterPartial*> scatters_of(const Loop& loop) {
  std::vector<ScatterPartial*> scatters;
  for (Partial* partial = loop.partials; partial != nullptr; partial = partial->next) {
    if (partial->kind == Partial::Kind::scatter) scatters.push_back(static_cast<ScatterPartial*>(partial));
  }
  return scatters;
}

// The whole elements of the array that lie in the extent.
Extent whole_elements(const ScatterPartial& scatter, Extent extent) {
  const std::size_t size = scatter.element_size;
  if (extent.bytes() < size) return {};
  const Address begin = extent.begin + (scatter.base - extent.begin) % size;
  return {begin, begin + (extent.end - begin) / size * size};
}

// What a part touches through an access.
using Reach = std::function<Extent(int access, int part)>;

double cost_of_buffers(std::span<ScatterPartial* const> scatters, int parts, const Reach& reach) {
  double elements = 0;
  for (const ScatterPartial* scatter : scatters) {
    for (int part = 1; part < parts; ++part) {
      elements += static_cast<double>(reach(scatter->access, part).bytes()) /
                  static_cast<double>(scatter->element_size);
    }
  }
  return kElementCost * elements;
}

void lay_out(std::span<ScatterPartial* const> scatters, int parts, const Reach& reach) {
  std::vector<Buffer> buffers(scatters.size() * parts);
  std::size_t bytes = simd::in_whole_lines(buffers.size() * sizeof(Buffer));
  for (std::size_t k = 0; k < buffers.size(); ++k) {
    const ScatterPartial& scatter = *scatters[k / parts];
    if (k % parts == 0) continue;
    buffers[k].covered = whole_elements(scatter, reach(scatter.access, static_cast<int>(k % parts)));
    buffers[k].shift = bytes + buffers[k].covered.begin % simd::kCacheLine - buffers[k].covered.begin;
    bytes += simd::in_whole_lines(buffers[k].covered.bytes() + simd::kCacheLine);
  }
  std::byte* const memory = scratch_memory(bytes);
  for (std::size_t k = 0; k < buffers.size(); ++k) {
    if (k % parts != 0) buffers[k].shift += address_of(memory);
  }
  auto* const table = reinterpret_cast<Buffer*>(memory);
  std::uninitialized_copy(buffers.begin(), buffers.end(), table);
  for (std::size_t k = 0; k < scatters.size(); ++k) {
    scatters[k]->buffers = table + k * parts;
    scatters[k]->parts = parts;
  }
}

bool provide(const Loop& loop, Footprint& footprint, Cuts cuts, const Team& team, long work, int parts,
             const Reach& reach) {
  const std::vector<ScatterPartial*> scatters = scatters_of(loop);
  if (scatters.empty() || parts == 1) return true;
  AccessSet accesses = 0;
  for (const ScatterPartial* scatter : scatters) {
    if (scatter->combine == nullptr) return false;
    accesses |= only(scatter->access);
  }
  // Small containers are simply copied whole.
  if (cost_of_buffers(scatters, parts, reach) > kWalkCost * static_cast<double>(work)) {
    footprint.measure_parts(accesses, cuts, team);
  }
  if (cost_of_buffers(scatters, parts, reach) >= (parts - 1) * static_cast<double>(work)) return false;
  lay_out(scatters, parts, reach);
  return true;
}

}  // namespace

bool provide_scatter_buffers(const Loop& loop, Footprint& footprint, Cuts cuts, const Team& team, long work) {
  const auto reach = [&](int access, int part) { return footprint.part(access, cuts, part); };
  return provide(loop, footprint, cuts, team, work, part_count(cuts), std::cref(reach));
}

bool provide_whole_scatter_buffers(const Loop& loop, Footprint& footprint, Cuts cuts, const Team& team,
                                   int parts, long work) {
  return provide(loop, footprint, cuts, team, work, parts,
                 [&](int access, int /*part*/) { return footprint.whole(access); });
}

void clear_scatter_buffers(const Loop& loop, int part) {
  for (const Partial* partial = loop.partials; partial != nullptr; partial = partial->next) {
    if (partial->kind != Partial::Kind::scatter) continue;
    const auto& scatter = static_cast<const ScatterPartial&>(*partial);
    if (scatter.buffers == nullptr || scatter.buffers[part].covered.empty()) continue;
    const auto [covered, shift] = scatter.buffers[part];
    scatter.clear(pointer_to<void>(covered.begin + shift), covered.bytes() / scatter.element_size);
  }
}

void merge_scatter(const Loop& loop, const ScatterPartial& scatter) {
  const std::span buffers(scatter.buffers, scatter.parts);
  const std::size_t size = scatter.element_size;
  Extent all;
  for (const Buffer& buffer : buffers) all.add(buffer.covered);
  const auto elements = static_cast<long>(all.bytes() / size);
  const Team team = loop.team.at_most(useful_threads(elements, scatter.parts));
  for_each_share(team, elements, [&](Range own) {
    for (const auto& [covered, shift] : buffers) {
      const Extent common(std::max(covered.begin, all.begin + own.first * size),
                          std::min(covered.end, all.begin + own.end * size));
      if (common.empty()) continue;
      scatter.combine(pointer_to<void>(common.begin), pointer_to<void>(common.begin + shift),
                      common.bytes() / size);
    }
  });
}

}  // namespace quartet::detail
