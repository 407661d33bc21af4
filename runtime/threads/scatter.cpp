#include "runtime/threads/scatter.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/loop/work.h"
#include "runtime/simd/buffer.h"
#include "runtime/threads/loop_team.h"

namespace quartet::detail {
namespace {

using Buffer = QuartetScatterBuffer;

// Costs, as multiples of running one entry: clearing and merging one element; inspecting one entry for its
// hull.
constexpr double kElementCost = 0.75;
constexpr double kInspectionCost = 0.4;

// The whole elements of the array that lie in the extent.
Extent whole_elements(const QuartetScatter& scatter, Extent extent) {
  const std::size_t size = scatter.element_size;
  if (extent.bytes() < size) return {};
  const Address begin = extent.begin + (scatter.base - extent.begin) % size;
  return {begin, begin + (extent.end - begin) / size * size};
}

// What a part touches through an access.
using Reach = std::function<Extent(int access, int part)>;

double cost_of_buffers(std::span<QuartetScatter* const> scatters, int parts, const Reach& reach) {
  double elements = 0;
  for (const QuartetScatter* scatter : scatters) {
    for (int part = 1; part < parts; ++part) {
      elements += static_cast<double>(reach(scatter->access, part).bytes()) /
                  static_cast<double>(scatter->element_size);
    }
  }
  return kElementCost * elements;
}

void lay_out(std::span<QuartetScatter* const> scatters, int parts, const Reach& reach) {
  std::vector<Buffer> buffers(scatters.size() * parts);
  std::size_t bytes = simd::in_whole_lines(buffers.size() * sizeof(Buffer));
  for (std::size_t k = 0; k < buffers.size(); ++k) {
    const QuartetScatter& scatter = *scatters[k / parts];
    if (k % parts == 0) continue;
    const Extent covered = whole_elements(scatter, reach(scatter.access, static_cast<int>(k % parts)));
    buffers[k] = {covered.begin, covered.end, bytes + covered.begin % simd::kCacheLine - covered.begin};
    bytes += simd::in_whole_lines(covered.bytes() + simd::kCacheLine);
  }
  std::byte* const memory = scratch_memory(bytes);
  for (std::size_t k = 0; k < buffers.size(); ++k) {
    buffers[k].shift += k % parts != 0 ? address_of(memory) : scatters[k / parts]->shift;
  }
  auto* const table = reinterpret_cast<Buffer*>(memory);
  std::uninitialized_copy(buffers.begin(), buffers.end(), table);
  for (std::size_t k = 0; k < scatters.size(); ++k) {
    scatters[k]->buffers = table + k * parts;
    scatters[k]->parts = parts;
  }
}

bool provide(const Loop& loop, Footprint& footprint, Partition partition, const Team& team, long work,
             int parts, const Reach& reach) {
  const std::span scatters = loop.all_scatters();
  if (scatters.empty() || parts == 1) return true;
  AccessSet accesses = 0;
  for (const QuartetScatter* scatter : scatters) {
    if (scatter->combine == nullptr) return false;
    accesses |= only(scatter->access);
  }
  // Small containers are simply copied whole.
  if (cost_of_buffers(scatters, parts, reach) > kInspectionCost * static_cast<double>(work)) {
    footprint.measure_parts(accesses, partition, team);
  }
  if (cost_of_buffers(scatters, parts, reach) >= (parts - 1) * static_cast<double>(work)) return false;
  lay_out(scatters, parts, reach);
  return true;
}

void merge(const Loop& loop, const QuartetScatter& scatter) {
  const std::span buffers(scatter.buffers, scatter.parts);
  const std::size_t size = scatter.element_size;
  Extent all;
  for (const Buffer& buffer : buffers) all.add({buffer.begin, buffer.end});
  const auto elements = static_cast<long>(all.bytes() / size);
  for_each_share(loop.caller.team.at_most(useful_threads(elements, scatter.parts)), elements, [&](Range own) {
    for (const auto& [begin, end, shift] : buffers) {
      const Extent common =
          common_part({begin, end}, {all.begin + own.first * size, all.begin + own.end * size});
      if (common.empty()) continue;
      scatter.combine(pointer_to<void>(common.begin + scatter.shift), pointer_to<void>(common.begin + shift),
                      common.bytes() / size);
    }
  });
}

}  // namespace

bool provide_scatter_buffers(const Loop& loop, Footprint& footprint, Partition partition, const Team& team,
                             long work) {
  const auto reach = [&](int access, int part) { return footprint.part(access, partition, part); };
  return provide(loop, footprint, partition, team, work, part_count(partition), std::cref(reach));
}

bool provide_whole_scatter_buffers(const Loop& loop, Footprint& footprint, Partition partition,
                                   const Team& team, int parts, long work) {
  return provide(loop, footprint, partition, team, work, parts,
                 [&](int access, int /*part*/) { return footprint.whole(access); });
}

void clear_scatter_buffers(const Loop& loop, int part) {
  for (const QuartetScatter* scatter : loop.all_scatters()) {
    if (scatter->buffers == nullptr) continue;
    const auto [begin, end, shift] = scatter->buffers[part];
    if (begin < end) scatter->clear(pointer_to<void>(begin + shift), (end - begin) / scatter->element_size);
  }
}

void merge_scatters(const Loop& loop) {
  for (QuartetScatter* scatter : loop.all_scatters()) {
    if (scatter->buffers != nullptr) merge(loop, *scatter);
    scatter->buffers = nullptr;
  }
}

}  // namespace quartet::detail
