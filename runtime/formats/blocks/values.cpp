#include "runtime/formats/blocks/values.h"

#include "runtime/formats/blocks/nodes.h"
#include "runtime/formats/read_ahead.h"
#include "runtime/formats/spent_values.h"

namespace quartet::formats::blocks {
namespace {

// Beyond all that the first strip reads.
std::int64_t first_row_ahead(const Pattern& pattern, bool checks_twins) {
  const std::int64_t end = pattern.starts[std::min<std::size_t>(1, pattern.strips())].row;
  return std::min<std::int64_t>(end + (checks_twins ? pattern.reach : 0), pattern.starts.back().row);
}

// Walks a pattern's arrays once, from start to end.
template <class T>
class ValuePacker {
 public:
  ValuePacker(const MatrixView& matrix, const Pattern& pattern, bool checks_twins, T* values)
      : offsets_(matrix.offsets.data()),
        given_(static_cast<const T*>(matrix.values)),
        checks_twins_(checks_twins),
        narrow_(pattern.narrow.data()),
        wide_(pattern.wide.data()),
        origin_(pattern.origins.data()),
        values_(values),
        ahead_(given_, sizeof(T), offsets_[first_row_ahead(pattern, checks_twins)]) {}

  bool add_strip(const Start& start, std::span<const Run> runs) {
    const std::int64_t first_row = start.row;
    next_ = start.value.in(values_);
    bool twins_hold = true;
    for (Run run : runs) {
      const Shape group = {1, run.shape.mirrored * kGroup, 0, run.shape.singles * kGroup};
      twins_hold &= add_run<1>(first_row, {group, run.groups()}, kGroup);
      run.nodes -= run.groups() * kGroup;
      twins_hold &= visit_height<tallest_node(Semiring::plus_times, simd::kIsComplex<T>)>(
          run.shape.height, [&](auto height) { return add_run<height()>(first_row, run, 1); });
    }
    return twins_hold;
  }

 private:
  template <std::int64_t kHeight>
  bool add_run(std::int64_t first_row, const Run run, std::size_t listed_rows) {
    const std::int64_t* const offsets = offsets_ + first_row;
    const std::int64_t first_entry = *offsets;
    const Shape shape = run.shape;
    const std::size_t entries = shape.values() + shape.mirrored * kHeight * kHeight;
    bool twins_hold = true;
    for (std::uint32_t node = 0; node < run.nodes; ++node, next_.turn()) {
      ahead_.advance(entries);
      if (kHeight > 1 && node + 1 < run.nodes) prefetch_next_node(offsets, shape);
      const std::int64_t* const own = offsets + *narrow_;
      narrow_ += listed_rows;
      const std::int64_t stride = kHeight == 1 ? 0 : own[1] - own[0];
      for (std::uint32_t k = 0; k < shape.mirrored; ++k, origin_ += 2) {
        copy<kHeight, kHeight>(first_entry + origin_[0], stride, 1);
        const std::int64_t* const twin = offsets + (kHeight == 1 ? *narrow_++ : *wide_++);
        if (!checks_twins_) continue;
        twins_hold &= are_twins<T, kHeight>(given_, {first_entry + origin_[0], stride},
                                            {first_entry + origin_[1], kHeight == 1 ? 0 : twin[1] - twin[0]});
      }
      for (std::uint32_t k = 0; k < shape.blocks; ++k)
        copy<block_width(kHeight), kHeight>(first_entry + *origin_++, 1, stride);
      for (std::uint32_t k = 0; k < shape.singles; ++k) copy<1, kHeight>(first_entry + *origin_++, 1, stride);
      wide_ += std::size_t{shape.blocks} + shape.singles;
    }
    return twins_hold;
  }

  // Sorting by shape has hidden from the hardware where its rows are, and its twins are anywhere.
  [[gnu::always_inline]] void prefetch_next_node(const std::int64_t* offsets, const Shape shape) const {
    const std::int64_t* const own = offsets + narrow_[1];
    for (std::int64_t entry = own[0]; entry < own[shape.height]; entry += simd::kCacheLine / sizeof(T))
      __builtin_prefetch(given_ + entry);
    const std::size_t pieces = std::size_t{shape.mirrored} + shape.blocks + shape.singles;
    for (std::size_t k = 0; checks_twins_ && k < shape.mirrored; ++k) {
      const std::int64_t* const twin = offsets + wide_[pieces + k];
      const T* const square = given_ + *offsets + origin_[pieces + shape.mirrored + 2 * k + 1];
      for (std::uint32_t row = 0; row < shape.height; ++row)
        __builtin_prefetch(square + (twin[row] - twin[0]));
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
  bool checks_twins_;
  const NarrowIndex* narrow_;
  const std::uint32_t* wide_;
  const std::uint32_t* origin_;
  T* values_;
  BankPositions<T*> next_;
  ReadAhead ahead_;
};

}  // namespace

template <class T>
bool pack_values(const MatrixView& matrix, const Pattern& pattern, bool checks_twins, T* values) {
  ValuePacker<T> packer(matrix, pattern, checks_twins, values);
  SpentValues spent(matrix, pattern.starts.front().row);
  for (std::size_t strip = 0; strip < pattern.strips(); ++strip) {
    const Start& start = pattern.starts[strip];
    const Start& end = pattern.starts[strip + 1];
    const auto runs = std::span(pattern.runs).subspan(start.run, end.run - start.run);
    if (!packer.add_strip(start, runs)) return false;
    spent.reach(end.row);
  }
  return true;
}

template bool pack_values(const MatrixView&, const Pattern&, bool, float*);
template bool pack_values(const MatrixView&, const Pattern&, bool, double*);
template bool pack_values(const MatrixView&, const Pattern&, bool, std::complex<float>*);
template bool pack_values(const MatrixView&, const Pattern&, bool, std::complex<double>*);

}  // namespace quartet::formats::blocks
