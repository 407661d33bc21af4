// Regu2D: rows grouped by length inside two-dimensional blocks. It suits any matrix, and graphs most.
#include "runtime/formats/flat_copy.h"
#include "runtime/formats/regu2d/interleave.h"
#include "runtime/formats/regu2d/kernel.h"
#include "runtime/formats/regu2d/pattern.h"
#include "runtime/formats/regu2d/quads.h"
#include "runtime/support/parts.h"

namespace quartet::formats {
namespace regu2d {
namespace {

// Sends a part's values the way that its column indices went: sorted by block, then interleaved.
template <class T, class Stored, class Encode>
void pack_values(const MatrixView& matrix, const Pattern& pattern, std::span<const Strip> strips,
                 const Encode& encode, Stored* slots) {
  Partitioner partitioner(matrix.columns);
  simd::Buffer<std::uint32_t> columns;
  simd::Buffer<T> without_quads;
  simd::Buffer<Stored> scratch;
  for (const Strip& strip : strips) {
    const T* const given = static_cast<const T*>(matrix.values);
    std::span values(given + matrix.offsets[strip.first_row], given + matrix.offsets[strip.end_row]);
    if (strip.quads.entries.size != 0) {
      Stored* slot = slots + strip.first_quad_slot();
      for_each_stored_quad(strip.quads, [&](std::uint32_t entry) {
        slot = std::ranges::transform(values.subspan(entry).template first<kQuad>(), slot, encode).out;
      });
      T* const left = without_quads.ensure(values.size());
      values = {left, copy_without_quads(values, strip.quads.entries, left)};
    }
    Stored* sorted = scratch.ensure(values.size());
    if (strip.blocks.size > 1) {
      partitioner.begin_sort(strip.blocks);
      const T* value = values.data();
      for (const std::uint32_t column : block_columns(matrix, pattern.order, strip, columns))
        sorted[partitioner.place(column)] = encode(*value++);
    } else {
      std::ranges::transform(values, sorted, encode);
    }
    Interleaver<Stored>::fill(strip, sorted, slots + strip.first_slot);
    release_values(matrix, strips.front().first_row, strip.first_row, strip.end_row);
  }
}

class PackedMatrix final : public Packed {
 public:
  PackedMatrix(const MatrixView& matrix, const Team& team) {
    const Tuning tuning = tune(matrix);
    partition_ = balance(matrix.offsets, tuning, team.threads());
    pattern_ = pack_pattern(matrix, tuning, partition_, team);
    take_values(matrix, team);
  }

  std::span<const std::uint32_t> column_order() const override { return pattern_.order.column.span(); }

  void multiply(std::int64_t strip, const void* source, void* results) const override {
    kernel_(pattern_.strips[strip], slots_.data(), values_.table.data(), source, results);
  }

  void flatten(FlatCopy& flat) const override {
    Arrays arrays = {
        {}, pattern_.features.compression, values_.coding, flat.add(slots_.span()), flat.add(values_.table)};
    const auto move = [&](auto&... each) { ((each.data = flat.add(each)), ...); };
    for (const Strip& own : pattern_.strips) {
      Strip& strip = arrays.strip = own;
      move(strip.blocks, strip.runs, strip.live_lanes, strip.rows, strip.columns);
      move(strip.quads.runs, strip.quads.rows, strip.quads.columns);
      flat.add_strips(arrays, 1);
    }
  }

  std::size_t bytes() const override { return pattern_.bytes + slots_.bytes() + values_.table.size(); }

 private:
  // The coding is chosen anew, since the last one may not fit these values.
  bool take_values(const MatrixView& matrix, const Team& team) override {
    const bool as_given = !pattern_.features.values && matrix.values != nullptr;
    ValueCoding values = as_given ? ValueCoding() : choose_coding(matrix, team);
    if (values.coding != values_.coding) slots_ = {};
    values_ = std::move(values);
    simd::visit_scalar(matrix.scalar, [&]<class T>(T) {
      visit_encoder<T>(values_, [&](const auto& encode) {
        using Stored = decltype(encode(T()));
        if (slots_.size() == 0) slots_ = simd::Buffer<std::byte>(pattern_.slots * sizeof(Stored));
        try_each(team, partition_.parts(), [&](std::int64_t part) {
          const Strip* const strips = pattern_.strips.data();
          pack_values<T>(matrix, pattern_, {strips + part_strips()[part], strips + part_strips()[part + 1]},
                         encode, reinterpret_cast<Stored*>(slots_.data()));
        });
      });
    });
    kernel_ = select_kernel(matrix, values_.coding, pattern_.features.compression);
    return true;
  }

  Pattern pattern_;
  ValueCoding values_;
  simd::Buffer<std::byte> slots_;
  Kernel kernel_ = nullptr;
};

}  // namespace
}  // namespace regu2d

Format regu2d_format() { return {make_packed<regu2d::PackedMatrix>, regu2d::estimate}; }

}  // namespace quartet::formats
