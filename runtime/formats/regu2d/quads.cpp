#include "runtime/formats/regu2d/quads.h"

namespace quartet::formats::regu2d {
namespace {

// A row with fewer saves less than it costs to visit the row once more.
constexpr std::uint32_t kLeastQuads = 2;

}  // namespace

void QuadFinder::find(std::span<const std::int64_t> offsets, std::span<const std::uint32_t> columns) {
  entries_.clear();
  segments_.clear();
  offsets_left_.assign(1, 0);
  for (std::uint32_t row = 0; row + 1 < offsets.size(); ++row) {
    const std::int64_t first = offsets[row] - offsets[0], end = offsets[row + 1] - offsets[0];
    const auto start = static_cast<std::uint32_t>(entries_.size());
    if (end - first >= std::int64_t{kLeastQuads} * kQuad) {
      for_each_quad(columns.subspan(first, end - first),
                    [&](std::size_t k) { entries_.push_back(static_cast<std::uint32_t>(first + k)); });
    }
    if (const auto quads = static_cast<std::uint32_t>(entries_.size() - start); quads >= kLeastQuads) {
      segments_.push_back({row, start, quads, 0});
    } else {
      entries_.resize(start);
    }
    offsets_left_.push_back(end - std::ssize(entries_) * kQuad);
  }
}

}  // namespace quartet::formats::regu2d
