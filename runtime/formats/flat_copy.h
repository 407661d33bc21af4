// Gives a packed copy's arrays to whoever runs it outside the library: see quartet/layouts/flat.h.
#pragma once

#include <functional>
#include <ranges>

#include "quartet/layouts/flat.h"
#include "runtime/formats/format.h"

namespace quartet::formats {

class FlatCopy {
 public:
  // Copies an array, and returns the address of the copy. The arrays of one pattern come in one order.
  using Move = std::function<Address(std::span<const std::byte> array)>;

  // `packed` must be of a view that is_for_flattening.
  FlatCopy(const Packed& packed, bool has_values, Move move)
      : move_(std::move(move)), rows_(packed.strip_rows()) {
    matrix.coding = static_cast<std::uint64_t>(has_values ? Coding::whole : Coding::absent);
    packed.flatten(*this);
    sources = std::ssize(packed.column_order());
    if (sources > 0) matrix.order = address_of(add(packed.column_order()));
    if (strips_.empty()) return;
    matrix.strips = address_of(add(strips_));
    items = std::ssize(strips_);
    sums = rows_.back();
  }

  template <std::ranges::contiguous_range Array>
  const std::ranges::range_value_t<Array>* add(const Array& array) {
    return detail::pointer_to<const std::ranges::range_value_t<Array>>(
        move_(std::as_bytes(std::span(array))));
  }

  // The next `count` strips are in these Arrays of a layout, which point at what add() has returned.
  template <class Arrays>
  void add_strips(const Arrays& arrays, std::size_t count) {
    const Arrays* const moved = add(std::span(&arrays, 1));
    for (std::size_t number = 0; number < count; ++number) {
      const std::size_t first = rows_[strips_.size()], end = rows_[strips_.size() + 1];
      strips_.push_back({Arrays::kLayout, moved, number, first, end - first});
    }
  }

  FlatMatrix matrix = {};
  long items = 0;    // the strips or slices that give the rows' results
  long pieces = 0;   // the slices after those, whose sums must be stored first
  long sums = 0;     // how many results a run needs room for, at matrix.sums and matrix.pieces
  long sources = 0;  // and how many elements of the source, at matrix.sources

 private:
  Move move_;
  std::span<const std::int64_t> rows_;
  std::vector<FlatStrip> strips_;
};

}  // namespace quartet::formats
