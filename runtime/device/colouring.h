// An order in which a device can run a scatter with plain loads and stores, and the same bits on every run.
// Items of one *colour* update no common element, and have a launch of their own. Nor do the rows of an item
// that are in one *phase*, which its warp runs in turn. An item's rows stay together, so its loads coalesce.
#pragma once

#include <functional>
#include <vector>

#include "runtime/dependence/footprint.h"
#include "runtime/device/device.h"
#include "runtime/plans/job.h"

namespace quartet::detail {

struct ColouredRows {
  std::vector<long> colours;  // the first item of each, then their number; empty if there would be too many
  std::vector<device::ColouredItem> items;
  std::vector<std::uint8_t> phases;
};

// `list(row, elements)` appends the numbers, below `element_count`, of those that a row may update.
ColouredRows colour_rows(long rows, std::size_t element_count,
                         const std::function<void(long, std::vector<std::size_t>&)>& list);

// That of a loop, on the device.
class Colouring {
 public:
  // It is true of the pattern, wherever the targets lie. Throws Unserved.
  Colouring(const Job& job, Footprint& footprint);

  // Throws Unserved unless a colouring can serve this run.
  static void require_apart(const Job& job, Footprint& footprint);

  const std::vector<long>& colours() const { return colours_; }
  device::Colours on_device() const { return {items_.address(), phases_.address()}; }
  std::size_t bytes() const { return items_.bytes() + phases_.bytes(); }

 private:
  std::vector<long> colours_;
  DeviceMemory items_, phases_;
};

}  // namespace quartet::detail
