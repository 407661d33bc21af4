// A flat copy in memory of its own, multiplied as a device's warps would multiply it.
#pragma once

#include <bit>
#include <vector>

#include "quartet/device/product.h"
#include "quartet/layouts/traversal.h"
#include "runtime/formats/flat_copy.h"

namespace quartet::test {

class MovedCopy {
 public:
  // The packed copy is gone before this one is used, so a pointer that was not moved dangles.
  MovedCopy(const formats::Format& format, formats::MatrixView matrix, const Team& team)
      : rows_(matrix.rows), flat_(*pack(format, matrix, team), matrix.values != nullptr, [this](auto array) {
          bytes_ += array.size();
          return address_of(arrays_.emplace_back(array.begin(), array.end()).data());
        }) {}

  std::size_t bytes() const { return bytes_; }
  bool is_ranked() const { return flat_.sources > 0; }
  formats::Coding coding() const { return static_cast<formats::Coding>(flat_.matrix.coding); }

  template <class Ring, class T, class Source>
  std::vector<T> multiply(Source source) const {
    std::vector<T> results(rows_, T(77)), pieces(flat_.pieces, T(77));
    formats::FlatMatrix matrix = flat_.matrix;
    matrix.pieces = address_of(pieces.data());
    std::vector<T> sources(flat_.sources);
    for (long rank = 0; rank < flat_.sources; ++rank)
      sources[rank] = source[detail::pointer_to<const std::uint32_t>(matrix.order)[rank]];
    // Backwards, as the pieces come last, and as no strip may need an earlier one.
    for (long item = flat_.items + flat_.pieces; item-- > 0;) {
      if (matrix.strips != 0) {
        const auto& strip = detail::pointer_to<const formats::FlatStrip>(matrix.strips)[item];
        std::fill_n(&results.at(strip.first_row), strip.rows, Ring::template empty<T>());
        for (int lane = 0; lane < device::kLanes; ++lane)
          formats::add_terms<Ring>(matrix, strip, lane, source, &results[strip.first_row]);
      } else {
        const auto& slice = detail::pointer_to<const device::Slice>(matrix.slices)[item];
        device::PerLane<T> sums =
            is_ranked() ? device::SliceProduct<T, Ring, std::vector<T>, true>(matrix, sources).multiply(slice)
                        : device::SliceProduct<T, Ring, Source>(matrix, source).multiply(slice);
        std::size_t row = slice.first_row;
        for (std::uint32_t heads = slice.heads; heads != 0; heads &= heads - 1)
          (item < flat_.items ? results : pieces).at(row++) = sums[std::countr_zero(heads)];
      }
    }
    return results;
  }

 private:
  static std::unique_ptr<formats::Packed> pack(const formats::Format& format, formats::MatrixView matrix,
                                               const Team& team) {
    matrix.is_for_flattening = true;
    return format.pack(matrix, team);
  }

  std::int64_t rows_;
  std::size_t bytes_ = 0;
  std::vector<std::vector<std::byte>> arrays_;
  formats::FlatCopy flat_;
};

}  // namespace quartet::test
