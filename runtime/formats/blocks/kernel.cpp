#include <algorithm>
#include <utility>

#include "runtime/formats/blocks/blocks.h"
#include "runtime/formats/blocks/nodes.h"
#include "runtime/simd/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/formats/blocks/kernel.cpp"
#include <hwy/foreach_target.h>

#include "runtime/simd/tuple-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::formats::blocks::HWY_NAMESPACE {
namespace {

namespace lanes = simd::HWY_NAMESPACE;

// A position in a strip.
template <class T>
struct Cursor {
  BankPositions<const T*> values;
  const NarrowIndex* narrow;
  const std::uint32_t* wide;
  const std::uint32_t *upcoming, *upcoming_end;
  const T* source;
  // These count from the strip's first row. The first is valid only at rows that have partners.
  const T* own_source;
  T* totals;

  HWY_INLINE void prefetch_for_next_strip() {
    if (upcoming != upcoming_end) lanes::prefetch<lanes::CacheLevel::second>(source, *upcoming++);
  }
};

// Adds the nodes of one run to their totals.
template <class T, class Ring, std::size_t kHeight>
class RunProduct {
 public:
  static HWY_NOINLINE void run(const Run run, Cursor<T>& cursor) {
    RunProduct product(cursor);
    product.add_nodes(run);
    cursor = product.at_;
  }

 private:
  template <std::size_t kSize>
  using Tuple = lanes::Tuple<T, Ring, kSize>;
  using Column = Tuple<kHeight>;
  static constexpr std::size_t kWidth = block_width(kHeight);
  static constexpr T kEmpty = Ring::template empty<T>();
  // Sums that a block's columns take turns on, so that each need not wait for the last.
  static constexpr std::size_t kChains = std::min<std::size_t>(kHeight, 3);

  HWY_INLINE explicit RunProduct(const Cursor<T>& cursor) : at_(cursor) {}

  HWY_INLINE void add_nodes(const Run run) {
    const Shape shape = run.shape;
    for (std::uint32_t node = 0; node < run.nodes; ++node, at_.values.turn()) {
      const std::size_t row = *at_.narrow++;
      prefetch_for_node();
      if constexpr (kHeight == 1) {
        add_row(shape, row);
      } else {
        add_tall_node(shape, row);
      }
    }
  }

  HWY_INLINE void add_row(const Shape shape, std::size_t row) {
    Column sum = Column::load(at_.totals + row);
    if (shape.mirrored != 0) add_mirrored(shape.mirrored, row, &sum);
    if (shape.blocks != 0) sum.add(Column::broadcast(sum_of_flat_blocks(shape.blocks)));
    add_singles(shape.singles, sum);
    sum.store(at_.totals + row);
  }

  // The totals are updated as a vector first: loading one would have to wait for stores to its lanes.
  HWY_INLINE void add_tall_node(const Shape shape, std::size_t row) {
    T* const totals = at_.totals + row;
    std::array<T, kHeight> mirrored{};
    if (shape.mirrored != 0) mirrored = sums_of_mirrored(shape.mirrored, row);
    Column sum = Column::load(totals);
    if (shape.blocks != 0) add_square_blocks(shape.blocks, sum);
    add_singles(shape.singles, sum);
    sum.store(totals);
    if (shape.mirrored == 0) return;
    QUARTET_UNROLL
    for (std::size_t k = 0; k < kHeight; ++k) totals[k] = Ring::add(totals[k], mirrored[k]);
  }

  // A piece of one entry is too small to prefetch for itself.
  HWY_INLINE void prefetch_for_node() {
    if constexpr (kHeight == 1) lanes::prefetch_stream<2 * simd::kCacheLine / sizeof(T)>(at_.values.here());
    at_.prefetch_for_next_strip();
  }

  template <std::size_t kValues>
  HWY_INLINE void pass_values() {
    if constexpr (kValues > 1) lanes::prefetch_stream<kValues>(at_.values.here());
    at_.values.here() += kValues;
  }

  // Each value is loaded once and used twice. The lanes of sums[k] add up to the total of the k-th row.
  HWY_INLINE void add_mirrored(std::uint32_t count, std::size_t row, Column* sums) {
    Column own[kHeight];
    QUARTET_UNROLL
    for (std::size_t k = 0; k < kHeight; ++k) own[k] = Column::broadcast(at_.own_source[row + k]);
    for (; count != 0; --count) {
      const std::size_t partner = kHeight == 1 ? *at_.narrow++ : *at_.wide++;
      const Column source = Column::load(at_.own_source + partner);
      Column partner_totals = Column::load(at_.totals + partner);
      QUARTET_UNROLL
      for (std::size_t k = 0; k < kHeight; ++k) {
        const Column values = Column::load_loosely(at_.values.here() + k * kHeight);
        sums[k].add_product(values, source);
        partner_totals.add_product(values, own[k]);
      }
      partner_totals.store(at_.totals + partner);
      pass_values<kHeight * kHeight>();
    }
  }

  HWY_INLINE std::array<T, kHeight> sums_of_mirrored(std::uint32_t count, std::size_t row) {
    Column sums[kHeight];
    QUARTET_UNROLL
    for (Column& sum : sums) sum = Column::broadcast(kEmpty);
    add_mirrored(count, row, sums);
    std::array<T, kHeight> totals;
    QUARTET_UNROLL
    for (std::size_t k = 0; k < kHeight; ++k) totals[k] = sums[k].total();
    return totals;
  }

  HWY_INLINE T sum_of_flat_blocks(std::uint32_t count) {
    using Flat = Tuple<kWidth>;
    const auto add_next = [&](Flat& sum) HWY_ATTR {
      sum.add_product(Flat::load(at_.values.here()), Flat::load(at_.source + *at_.wide++));
      at_.values.here() += kWidth;
    };
    Flat even = Flat::broadcast(kEmpty);
    Flat odd = even;
    for (; count >= 2; count -= 2) {
      lanes::prefetch_stream<2 * kWidth>(at_.values.here());
      add_next(even);
      add_next(odd);
    }
    if (count != 0) add_next(even);
    even.add(odd);
    return even.total();
  }

  HWY_INLINE void add_square_blocks(std::uint32_t count, Column& sum) {
    Column chains[kChains];
    QUARTET_UNROLL
    for (Column& chain : chains) chain = Column::broadcast(kEmpty);
    for (; count != 0; --count) {
      const T* const source = at_.source + *at_.wide++;
      QUARTET_UNROLL
      for (std::size_t k = 0; k < kWidth; ++k) {
        chains[k % kChains].add_product(Column::load_loosely(at_.values.here() + k * kHeight),
                                        Column::broadcast(source[k]));
      }
      pass_values<kHeight * kWidth>();
    }
    QUARTET_UNROLL
    for (const Column& chain : chains) sum.add(chain);
  }

  HWY_INLINE void add_singles(std::uint32_t count, Column& sum) {
    for (; count != 0; --count) {
      sum.add_product(Column::load_loosely(at_.values.here()), Column::broadcast(at_.source[*at_.wide++]));
      pass_values<kHeight>();
    }
  }

  Cursor<T> at_;
};

// Each row of a group has registers of its own. Moving them in and out of vectors would cost more than it
// saves.
template <class T, class Ring>
class GroupProduct {
 public:
  static HWY_NOINLINE void run(const Shape shape, std::uint32_t groups, Cursor<T>& cursor) {
    GroupProduct product(cursor);
    for (; groups != 0; --groups) product.add_group(shape);
    cursor = product.at_;
  }

 private:
  using One = lanes::Tuple<T, Ring, 1>;

  HWY_INLINE explicit GroupProduct(const Cursor<T>& cursor) : at_(cursor) {}

  HWY_INLINE void add_group(const Shape shape) {
    at_.prefetch_for_next_strip();
    lanes::prefetch_stream<kGroup>(at_.narrow);
    const NarrowIndex* const listed = std::exchange(at_.narrow, at_.narrow + kGroup);
    One sums[kGroup];
    QUARTET_UNROLL
    for (One& sum : sums) sum = One::broadcast(Ring::template empty<T>());
    if (shape.mirrored != 0) add_mirrored(shape.mirrored, listed, sums);
    for (std::uint32_t step = 0; step < shape.singles; ++step, pass_values()) {
      QUARTET_UNROLL
      for (std::size_t k = 0; k < kGroup; ++k)
        sums[k].add_product(One::load(at_.values.here() + k), One::load(at_.source + *at_.wide++));
    }
    // Only now, since one row may be another's partner.
    const auto rows = lanes::load_indices<kGroup>(listed);
    QUARTET_UNROLL
    for (std::size_t k = 0; k < kGroup; ++k) {
      sums[k].add(One::load(at_.totals + rows[k]));
      sums[k].store(at_.totals + rows[k]);
    }
    at_.values.turn();
  }

  HWY_INLINE void add_mirrored(std::uint32_t steps, const NarrowIndex* rows, One* sums) {
    One own[kGroup];
    QUARTET_UNROLL
    for (std::size_t k = 0; k < kGroup; ++k) own[k] = One::load(at_.own_source + rows[k]);
    for (; steps != 0; --steps, pass_values()) {
      const auto partners = lanes::load_indices<kGroup>(std::exchange(at_.narrow, at_.narrow + kGroup));
      QUARTET_UNROLL
      for (std::size_t k = 0; k < kGroup; ++k) {
        const One value = One::load(at_.values.here() + k);
        sums[k].add_product(value, One::load(at_.own_source + partners[k]));
        One total = One::load(at_.totals + partners[k]);
        total.add_product(value, own[k]);
        total.store(at_.totals + partners[k]);
      }
    }
  }

  HWY_INLINE void pass_values() {
    lanes::prefetch_stream<kGroup>(at_.values.here());
    at_.values.here() += kGroup;
  }

  Cursor<T> at_;
};

template <class T, class Ring>
void add_without_values(const Run run, Cursor<T>& at) {
  for (std::uint32_t node = 0, rows = 0; node < run.nodes; node += rows, at.narrow += rows) {
    rows = node < run.groups() * kGroup ? kGroup : 1;
    for (std::size_t k = 0; k < std::size_t{run.shape.singles} * rows; ++k) {
      T& total = at.totals[at.narrow[k & (rows - 1)]];
      total = Ring::add(total, at.source[*at.wide++]);
    }
  }
}

template <class T, class Ring>
void add_run(Run run, Cursor<T>& cursor) {
  if (run.groups() != 0) GroupProduct<T, Ring>::run(run.shape, run.groups(), cursor);
  run.nodes -= run.groups() * kGroup;
  visit_height<kTallestNode<Ring, T>>(run.shape.height,
                                      [&](auto height) { RunProduct<T, Ring, height()>::run(run, cursor); });
}

}  // namespace

template <class T, class Ring>
void multiply_strip(const Pattern& pattern, const void* part_values, PartialSums& partial_sums,
                    std::size_t strip, const void* whole_source, void* strip_results) {
  const auto* const values = static_cast<const T*>(part_values);
  const auto* const source = static_cast<const T*>(whole_source);
  auto* const results = static_cast<T*>(strip_results);
  const Start& start = pattern.starts[strip];
  const Start& end = pattern.starts[strip + 1];
  const std::size_t rows = end.row - start.row;
  using Window = PartialSums::Window<T>;
  const Window window =
      partial_sums.is_used() ? partial_sums.advance<T>(strip == 0, rows) : Window{results, {results, rows}};
  lanes::clear<Ring>(window.fresh.data(), window.fresh.size());
  Cursor<T> cursor = {values != nullptr ? start.value.in(values) : BankPositions<const T*>(),
                      pattern.narrow.data() + start.narrow,
                      pattern.wide.data() + start.wide,
                      pattern.upcoming.data() + start.upcoming,
                      pattern.upcoming.data() + end.upcoming,
                      source,
                      at(source, start.row + pattern.diagonal),
                      window.totals};
  for (const Run& run : pattern.runs_of(strip)) {
    (values != nullptr ? add_run<T, Ring> : add_without_values<T, Ring>)(run, cursor);
  }
  if (partial_sums.is_used()) std::copy_n(window.totals, rows, results);
}

}  // namespace quartet::formats::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quartet::formats::blocks {

Kernel select_kernel(const MatrixView& matrix) {
  return simd::visit_kernel(matrix.semiring, matrix.scalar,
                            []<class Ring, class T>() { return QUARTET_DISPATCH(multiply_strip<T, Ring>); });
}

}  // namespace quartet::formats::blocks
#endif
