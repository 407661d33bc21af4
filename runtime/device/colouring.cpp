#include "runtime/device/colouring.h"

#include <algorithm>
#include <array>
#include <bit>

namespace quartet::detail {
namespace {

using device::ColouredItem;
using device::kLanes;

// Each pass deals a word's worth of colours to the items that have none yet. With more launches than these
// give, the host is faster.
constexpr int kPassColours = 64, kMostPasses = 4;

AccessSet scatters_of(const Loop& loop) {
  return accesses_where(loop, [](const Access& access) { return access.use == Use::scatter; });
}

// Numbers the elements of all the targets.
class Targets {
 public:
  Targets(const Loop& loop, Footprint& footprint) : loop_(loop) {
    for (const QuartetScatter* scatter : loop.all_scatters()) {
      const Extent hull = footprint.whole(scatter->access);
      places_[scatter->access] = {hull.begin, scatter->element_size, count_};
      count_ += hull.bytes() / scatter->element_size + 1;
    }
  }

  std::size_t count() const { return count_; }

  // Appends those that the row may update.
  void list(long row, std::vector<std::size_t>& elements) const {
    for_each_run(loop_, accesses_, {row, row + 1}, [&](int access, Extent run) {
      const auto [begin, size, first] = places_[access];
      for (std::size_t k = (run.begin - begin) / size; k <= (run.end - 1 - begin) / size; ++k)
        elements.push_back(first + k);
    });
  }

 private:
  struct Place {
    Address begin;
    std::size_t element_size, first_element;
  };

  const Loop& loop_;
  AccessSet accesses_ = scatters_of(loop_);
  std::array<Place, kMaxAccesses> places_;
  std::size_t count_ = 0;
};

// Gives these elements the lowest bit that none of them has. Returns its number, or the width if there is
// none.
template <class Mask>
int take_free_bit(std::vector<Mask>& masks, std::span<const std::size_t> elements) {
  Mask taken = 0;
  for (const std::size_t element : elements) taken |= masks[element];
  const Mask bit = ~taken & (taken + 1);
  for (const std::size_t element : elements) masks[element] |= bit;
  return std::countr_one(taken);
}

template <class T>
DeviceMemory sent(const std::vector<T>& array, const Job& job) {
  DeviceMemory memory(array.size() * sizeof(T));
  Device::get().upload(memory.address(), array.data(), memory.bytes(), {job.loop.site, job.record.plan});
  return memory;
}

}  // namespace

void Colouring::require_apart(const Job& job, Footprint& footprint) {
  const Loop& loop = job.loop;
  footprint.measure_whole(scatters_of(loop), job.partition, job.team);
  for (const QuartetScatter* one : loop.all_scatters()) {
    for (const QuartetScatter* other : loop.all_scatters()) {
      if (one != other && footprint.whole(one->access).overlaps(footprint.whole(other->access)))
        throw Unserved{std::string("it scatters into '") + loop.accesses[one->access].name +
                       "' under two names"};
    }
  }
}

ColouredRows colour_rows(long rows, std::size_t element_count,
                         const std::function<void(long, std::vector<std::size_t>&)>& list) {
  if (rows / kLanes >= UINT32_MAX) return {};
  std::vector<ColouredItem> left((rows + kLanes - 1) / kLanes);
  for (std::size_t item = 0; item < left.size(); ++item) left[item] = {static_cast<std::uint32_t>(item), 0};

  std::vector<std::uint8_t> phases(rows);
  std::vector<std::uint32_t> phase_masks(element_count);
  std::vector<std::size_t> elements;
  std::vector<ColouredItem> items;
  std::vector<long> colours = {0};
  for (int pass = 0; !left.empty(); ++pass) {
    if (pass == kMostPasses) return {};
    std::vector<std::uint64_t> colour_masks(element_count);
    std::array<std::vector<ColouredItem>, kPassColours + 1> by_colour;
    for (ColouredItem item : left) {
      elements.clear();
      for (long row = long{item.number} * kLanes; row < std::min(rows, (item.number + 1L) * kLanes); ++row) {
        const std::size_t earlier = elements.size();
        list(row, elements);
        phases[row] =
            static_cast<std::uint8_t>(take_free_bit(phase_masks, std::span(elements).subspan(earlier)));
        item.phases = std::max(item.phases, phases[row] + 1U);
      }
      for (const std::size_t element : elements) phase_masks[element] = 0;
      by_colour[take_free_bit(colour_masks, elements)].push_back(item);
    }
    for (int colour = 0; colour < kPassColours && !by_colour[colour].empty(); ++colour) {
      items.insert(items.end(), by_colour[colour].begin(), by_colour[colour].end());
      colours.push_back(std::ssize(items));
    }
    left = std::move(by_colour.back());
  }
  return {std::move(colours), std::move(items), std::move(phases)};
}

Colouring::Colouring(const Job& job, Footprint& footprint) {
  const PackTimer timer(job.record);
  const Targets targets(job.loop, footprint);
  ColouredRows found =
      colour_rows(job.loop.rows.count, targets.count(), std::bind_front(&Targets::list, &targets));
  if (found.colours.empty()) return;
  items_ = sent(found.items, job);
  phases_ = sent(found.phases, job);
  colours_ = std::move(found.colours);
}

}  // namespace quartet::detail
