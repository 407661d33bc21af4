#include "runtime/formats/regu2d/regu2d.h"

#include <algorithm>

#include "runtime/formats/regu2d/estimate.h"
#include "runtime/formats/regu2d/interleave.h"
#include "runtime/formats/regu2d/kernel.h"
#include "runtime/formats/regu2d/partition.h"
#include "runtime/formats/regu2d/pattern.h"
#include "runtime/formats/regu2d/quad_kernel.h"
#include "runtime/formats/regu2d/quads.h"
#include "runtime/formats/spent_values.h"
#include "runtime/support/parts.h"

namespace quartet::formats::regu2d {
namespace {

// Sends a part's values the way that its column indices went: sorted by block, then interleaved.
template <class T, class Stored, class Encode>
void pack_values(const MatrixView& matrix, const Pattern& pattern, std::int64_t part, const Encode& encode,
                 Stored* slots) {
  Partitioner partitioner(matrix.columns);
  simd::Buffer<std::uint32_t> columns;
  simd::Buffer<T> without_quads;
  simd::Buffer<Stored> scratch;
  SpentValues spent(matrix, pattern.cuts.strip_rows[pattern.cuts.part_strips[part]]);
  for (std::int64_t k = pattern.cuts.part_strips[part]; k < pattern.cuts.part_strips[part + 1]; ++k) {
    const Strip& strip = pattern.strips[k];
    const T* const given = static_cast<const T*>(matrix.values);
    std::span values(given + matrix.offsets[strip.first_row], given + matrix.offsets[strip.end_row]);
    if (!strip.quads.entries.empty()) {
      Stored* slot = slots + strip.first_quad_slot();
      for_each_stored_quad(strip.quads, [&](std::uint32_t entry) {
        slot = std::ranges::transform(values.subspan(entry).template first<kQuad>(), slot, encode).out;
      });
      T* const left = without_quads.ensure(values.size());
      values = {left, copy_without_quads(values, strip.quads.entries, left)};
    }
    Stored* sorted = scratch.ensure(values.size());
    if (strip.blocks.size() > 1) {
      partitioner.begin_sort(strip.blocks);
      const T* value = values.data();
      for (const std::uint32_t column : block_columns(matrix, pattern.order, strip, columns))
        sorted[partitioner.place(column)] = encode(*value++);
    } else {
      std::ranges::transform(values, sorted, encode);
    }
    Interleaver<Stored>::fill(strip, sorted, slots + strip.first_slot);
    spent.reach(strip.end_row);
  }
}

template <class T>
class PackedMatrix final : public Packed {
 public:
  PackedMatrix(const MatrixView& matrix, const Team& team) : pattern_(pack_pattern(matrix, team)) {
    take_values(matrix, team);
  }

  std::span<const std::int64_t> strip_rows() const override { return pattern_.cuts.strip_rows; }
  std::span<const std::int64_t> part_strips() const override { return pattern_.cuts.part_strips; }
  std::span<const std::uint32_t> column_order() const override { return pattern_.order.column.span(); }

  void multiply(std::int64_t strip, const void* source, void* results) const override {
    const Strip& own = pattern_.strips[strip];
    kernel_(own, slots_.data(), values_.table.data(), source, results);
    if (!own.quads.runs.empty()) quad_kernel_(own, slots_.data(), values_.table.data(), source, results);
  }

  bool refresh(const MatrixView& matrix, const Team& team) override {
    try {
      take_values(matrix, team);
      return true;
    } catch (const std::bad_alloc&) {
      return false;
    }
  }

  std::size_t bytes() const override {
    return pattern_.bytes + slots_.bytes() + values_.table.size() * sizeof(T);
  }

 private:
  // The coding is chosen anew, since the last one may not fit these values.
  void take_values(const MatrixView& matrix, const Team& team) {
    const bool as_given = !pattern_.features.values && matrix.values != nullptr;
    ValueCoding<T> values = as_given ? ValueCoding<T>() : choose_coding<T>(matrix, team);
    if (values.coding != values_.coding) slots_ = {};
    values_ = std::move(values);
    visit_encoder(values_, [&](const auto& encode) {
      using Stored = decltype(encode(T()));
      if (slots_.size() == 0) slots_ = simd::Buffer<std::byte>(pattern_.slots * sizeof(Stored));
      auto* slots = reinterpret_cast<Stored*>(slots_.data());
      try_each(team, pattern_.parts(),
               [&](std::int64_t part) { pack_values<T>(matrix, pattern_, part, encode, slots); });
    });
    const KernelKey key = {matrix.scalar, matrix.semiring, values_.coding, pattern_.features.compression};
    kernel_ = select_kernel(key);
    quad_kernel_ = select_quad_kernel(key);
  }

  Pattern pattern_;
  ValueCoding<T> values_;
  simd::Buffer<std::byte> slots_;
  Kernel kernel_ = nullptr, quad_kernel_ = nullptr;
};

std::unique_ptr<Packed> pack(const MatrixView& matrix, const Team& team) {
  return simd::visit_scalar(matrix.scalar, [&]<class T>(T) -> std::unique_ptr<Packed> {
    return std::make_unique<PackedMatrix<T>>(matrix, team);
  });
}

}  // namespace

Format format() {
  return {.name = "regu2d", .supports = simd::is_defined, .estimate = estimate, .pack = pack};
}

}  // namespace quartet::formats::regu2d
