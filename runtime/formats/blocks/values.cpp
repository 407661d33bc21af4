#include "runtime/formats/blocks/blocks.h"
#include "runtime/formats/blocks/nodes.h"
#include "runtime/formats/read_ahead.h"

namespace quartet::formats::blocks {
namespace {

// Beyond all that the first strip reads.
std::int64_t first_row_ahead(const Pattern& pattern, bool checks_pairs) {
  const std::int64_t end = pattern.starts[std::min<std::size_t>(1, pattern.strips())].row;
  return std::min<std::int64_t>(end + (checks_pairs ? pattern.reach : 0), pattern.starts.back().row);
}

// Walks a pattern's arrays once, from start to end.
template <class T>
class ValuePacker {
 public:
  ValuePacker(const MatrixView& matrix, const Pattern& pattern, bool checks_pairs, T* values)
      : offsets_(matrix.offsets.data()),
        given_(static_cast<const T*>(matrix.values)),
        checks_pairs_(checks_pairs),
        narrow_(pattern.narrow.data()),
        wide_(pattern.wide.data()),
        origin_(pattern.origins.data()),
        values_(values),
        ahead_(given_, sizeof(T), offsets_[first_row_ahead(pattern, checks_pairs)]) {}

  bool add_strip(const Start& start, std::span<const Run> runs) {
    const std::int64_t first_row = start.row;
    next_ = start.value.in(values_);
    bool pairs_hold = true;
    for (Run run : runs) {
      const Shape group = {1, run.shape.mirrored * kGroup, 0, run.shape.singles * kGroup};
      pairs_hold &= add_run<1>(first_row, {group, run.groups()}, kGroup);
      run.nodes -= run.groups() * kGroup;
      pairs_hold &= visit_height<kTallestNode<PlusTimes, T>>(
          run.shape.height, [&](auto height) { return add_run<height()>(first_row, run, 1); });
    }
    return pairs_hold;
  }

 private:
  template <std::int64_t kHeight>
  bool add_run(std::int64_t first_row, const Run run, std::size_t listed_rows) {
    const std::int64_t* const offsets = offsets_ + first_row;
    const std::int64_t first_entry = *offsets;
    const Shape shape = run.shape;
    const std::size_t entries = shape.values() + shape.mirrored * kHeight * kHeight;
    bool pairs_hold = true;
    for (std::uint32_t node = 0; node < run.nodes; ++node, next_.turn()) {
      ahead_.advance(entries);
      if (kHeight > 1 && node + 1 < run.nodes) prefetch_next_node(offsets, shape);
      const std::int64_t* const own = offsets + *narrow_;
      narrow_ += listed_rows;
      const std::int64_t stride = kHeight == 1 ? 0 : own[1] - own[0];
      for (std::uint32_t k = 0; k < shape.mirrored; ++k, origin_ += 2) {
        copy<kHeight, kHeight>(first_entry + origin_[0], stride, 1);
        const std::int64_t* const partner = offsets + (kHeight == 1 ? *narrow_++ : *wide_++);
        if (!checks_pairs_) continue;
        pairs_hold &=
            are_pair<T, kHeight>(given_, {first_entry + origin_[0], stride},
                                 {first_entry + origin_[1], kHeight == 1 ? 0 : partner[1] - partner[0]});
      }
      for (std::uint32_t k = 0; k < shape.blocks; ++k)
        copy<block_width(kHeight), kHeight>(first_entry + *origin_++, 1, stride);
      for (std::uint32_t k = 0; k < shape.singles; ++k) copy<1, kHeight>(first_entry + *origin_++, 1, stride);
      wide_ += std::size_t{shape.blocks} + shape.singles;
    }
    return pairs_hold;
  }

  // Sorting by shape has hidden from the hardware where its rows are, and its partners are anywhere.
  [[gnu::always_inline]] void prefetch_next_node(const std::int64_t* offsets, const Shape shape) const {
    const std::int64_t* const own = offsets + narrow_[1];
    for (std::int64_t entry = own[0]; entry < own[shape.height]; entry += simd::kCacheLine / sizeof(T))
      __builtin_prefetch(given_ + entry);
    const std::size_t pieces = std::size_t{shape.mirrored} + shape.blocks + shape.singles;
    for (std::size_t k = 0; checks_pairs_ && k < shape.mirrored; ++k) {
      const std::int64_t* const partner = offsets + wide_[pieces + k];
      const T* const square = given_ + *offsets + origin_[pieces + shape.mirrored + 2 * k + 1];
      for (std::uint32_t row = 0; row < shape.height; ++row)
        __builtin_prefetch(square + (partner[row] - partner[0]));
    }
  }

  template <std::int64_t kOuter, std::int64_t kInner>
  void copy(std::int64_t entry, std::int64_t outer_stride, std::int64_t inner_stride) {
    for (std::int64_t outer = 0; outer < kOuter; ++outer) {
#pragma GCC unroll 6
      for (std::int64_t inner = 0; inner < kInner; ++inner)
        *next_.here()++ = given_[entry + outer * outer_stride + inner * inner_stride];
    }
  }

  const std::int64_t* offsets_;
  const T* given_;
  bool checks_pairs_;
  const NarrowIndex* narrow_;
  const std::uint32_t* wide_;
  const std::uint32_t* origin_;
  T* values_;
  BankPositions<T*> next_;
  ReadAhead ahead_;
};

}  // namespace

bool pack_values(const MatrixView& matrix, const Pattern& pattern, bool checks_pairs, void* values) {
  return simd::visit_scalar(matrix.scalar, [&]<class T>(T) {
    ValuePacker<T> packer(matrix, pattern, checks_pairs, static_cast<T*>(values));
    for (std::size_t strip = 0; strip < pattern.strips(); ++strip) {
      if (!packer.add_strip(pattern.starts[strip], pattern.runs_of(strip))) return false;
      release_values(matrix, pattern.starts[0].row, pattern.starts[strip].row, pattern.starts[strip + 1].row);
    }
    return true;
  });
}

}  // namespace quartet::formats::blocks
