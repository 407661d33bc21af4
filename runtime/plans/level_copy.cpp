#include "runtime/plans/level_copy.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>
#include <numeric>

#include "runtime/formats/csr/variant.h"
#include "runtime/formats/survey.h"
#include "runtime/plans/choice.h"
#include "runtime/simd/semiring.h"

namespace quartet::detail {
namespace {

namespace csr = formats::csr;

// A format's time and memory may grow with the columns that a block spans, so it gets only blocks that span
// at most this many for each entry.
constexpr long kMostColumnsPerEntry = 16;

template <class Bound, class Column>
CsrArrays arrays_of(const Bound* bounds, const Column* columns, const void* values, Scalar scalar) {
  return {true,
          index_array(bounds),
          index_array(bounds + 1),
          index_array(columns),
          values,
          values != nullptr ? formats::scalar_bytes(scalar) : 0,
          true,
          {}};
}

const void* source_from(const ProductForm& form, long column) {
  return at(static_cast<const std::byte*>(form.source),
            column * static_cast<long>(formats::scalar_bytes(form.scalar)));
}

// Some entries of some rows, as they are collected.
struct Draft {
  std::vector<std::uint32_t> bounds = {0};
  std::vector<std::int32_t> columns;
  std::vector<std::byte> values;
  Span span;  // of far columns

  void count_from(long column) {
    for (std::int32_t& own : columns) own -= static_cast<std::int32_t>(column);
  }
};

}  // namespace

std::optional<Writers> Writers::of(const Loop& loop, const Hazards& hazards) {
  const int id = hazards.front().write;
  const Access& write = loop.accesses[id];
  if (write.kind != Access::Kind::strided ||
      std::ranges::count(hazards, id, &Hazard::write) != std::ssize(hazards))
    return std::nullopt;
  const auto size = static_cast<long>(formats::scalar_bytes(loop.product.scalar));
  const auto distance = static_cast<long>(write.base - address_of(loop.product.source));
  const long stride = stride_of(loop, write);
  if (static_cast<long>(write.width) != size || std::labs(stride) != size || distance % size != 0)
    return std::nullopt;
  return Writers{distance / size, stride / size};
}

bool Writers::meet_own_entries(const InspectedMatrix& matrix, const Team& team) const {
  const formats::MatrixView& view = matrix.view();
  std::atomic<bool> meet = false;
  for_each_share(team, view.rows, [&](Range rows) {
    for (long row = rows.first; row < rows.end; ++row) {
      if (std::ranges::count(formats::columns_of(view, row, row + 1),
                             first + step * row - matrix.column_base()) > 0)
        meet = true;
    }
  });
  return meet;
}

class LevelCopy::Packer {
 public:
  Packer(LevelCopy& copy, const InspectedMatrix& matrix, const Levels& levels, std::optional<Writers> writers,
         int threads)
      : copy_(copy),
        view_(matrix.view()),
        picks_(matrix.picks()),
        column_base_(matrix.column_base()),
        levels_(levels),
        writers_(writers),
        threads_(threads) {}

  // One block stands for all.
  void choose_far_format() {
    Draft far = far_entries(levels_.block_count() / 2);
    if (suits_a_format(far))
      format_ = with_view(far, [](const formats::MatrixView& view) { return choose_format(view, 1).format; });
  }

  void pack(long block, ArrayPool& pool) const {
    Block& own = copy_.blocks_[block];
    const Range rows = levels_.rows_of_block(block);
    own.rows = rows.size();
    Draft far = far_entries(block);
    if (!far.columns.empty()) own.far_column = column_base_ + far.span.low;
    if (format_ != nullptr && suits_a_format(far)) {
      own.packed_far =
          with_view(far, [&](const formats::MatrixView& view) { return format_->pack(view, Team()); });
    } else if (!far.columns.empty()) {
      own.far = keep(far, pool);
    }

    const long first_column =
        view_.column[std::min<std::size_t>(view_.offsets[rows.first], view_.column.size() - 1)];
    own.near_column = column_base_ + first_column;
    for (long step = levels_.steps_of(block).first; step < levels_.steps_of(block).end; ++step) {
      const std::span of_step = levels_.rows_of_step(step);
      std::vector<std::int32_t> listed(of_step.begin(), of_step.end());
      for (std::int32_t& row : listed) row -= static_cast<std::int32_t>(rows.first);
      Draft near = collect(block, of_step, true);
      near.count_from(first_column);
      copy_.steps_[step] = {{pool.add(listed), listed.size()}, keep(near, pool), pool.add(picks_of(of_step))};
    }
  }

 private:
  // Those that are written from the first row that may still be running up to this one.
  Range near_columns(long block, long row) const {
    if (!writers_) return {0, view_.columns};
    const long settled = levels_.blocks[std::max(block + 1 - threads_, 0L)].first_row;
    const long first = writers_->first - column_base_ + (writers_->step > 0 ? settled : 1 - row);
    return {first, first + row - settled};
  }

  // Near entries are taken in the order of the sweep, so that the latest source is needed last.
  Draft collect(long block, std::span<const std::int32_t> rows, bool near) const {
    const long step = near && copy_.runs_backwards_ ? -1 : 1;
    std::size_t most = 0;
    for (const long row : rows) most += view_.offsets[row + 1] - view_.offsets[row];
    Draft draft;
    draft.bounds.reserve(rows.size() + 1);
    draft.columns.resize(most);
    simd::visit_scalar(view_.scalar, [&]<class T>(T /*zero*/) {
      const auto* const values = static_cast<const T*>(view_.values);
      const std::size_t size = values != nullptr ? sizeof(T) : 0;
      draft.values.resize(most * size);
      const std::uint32_t* const columns = view_.column.data();
      std::int32_t* const kept_columns = draft.columns.data();
      std::byte* const kept_values = draft.values.data();
      std::uint32_t count = 0;
      for (const long row : rows) {
        const auto [low, high] = near_columns(block, row);
        const std::int64_t first = view_.offsets[row], end = view_.offsets[row + 1];
        for (std::int64_t entry = step > 0 ? first : end - 1, left = end - first; left > 0;
             --left, entry += step) {
          if (near != (columns[entry] >= low && columns[entry] < high)) continue;
          if (values != nullptr) std::memcpy(kept_values + count * sizeof(T), values + entry, sizeof(T));
          kept_columns[count++] = static_cast<std::int32_t>(columns[entry]);
        }
        draft.bounds.push_back(count);
      }
      draft.columns.resize(count);
      draft.values.resize(count * size);
    });
    return draft;
  }

  // Its columns count from the lowest.
  Draft far_entries(long block) const {
    const Range own = levels_.rows_of_block(block);
    std::vector<std::int32_t> rows(own.size());
    std::iota(rows.begin(), rows.end(), own.first);
    if (copy_.runs_backwards_) std::ranges::reverse(rows);
    Draft far = collect(block, rows, false);
    if (far.columns.empty()) return far;
    far.span = csr::index_span(index_array(far.columns.data()), 0, std::ssize(far.columns));
    far.count_from(far.span.low);
    return far;
  }

  std::vector<std::byte> picks_of(std::span<const std::int32_t> rows) const {
    const std::size_t size = picks_.size() / view_.rows;
    std::vector<std::byte> listed(rows.size() * size);
    for (std::size_t k = 0; size > 0 && k < rows.size(); ++k)
      std::memcpy(&listed[k * size], &picks_[rows[k] * size], size);
    return listed;
  }

  static bool suits_a_format(const Draft& far) {
    return !far.columns.empty() &&
           far.span.high - far.span.low < kMostColumnsPerEntry * std::ssize(far.columns);
  }

  template <class Use>
  std::invoke_result_t<Use, formats::MatrixView> with_view(const Draft& far, const Use& use) const {
    const std::vector<std::int64_t> offsets(far.bounds.begin(), far.bounds.end());
    formats::MatrixView view = view_;
    view.rows = std::ssize(offsets) - 1;
    view.columns = far.span.high - far.span.low + 1;
    view.offsets = offsets;
    view.column = {reinterpret_cast<const std::uint32_t*>(far.columns.data()), far.columns.size()};
    if (view.values != nullptr) view.values = far.values.data();
    view.share = static_cast<double>(view.column.size()) / static_cast<double>(view_.column.size() + 1);
    return use(view);
  }

  static Entries keep(const Draft& draft, ArrayPool& pool) {
    return {pool.add(draft.bounds), pool.add(draft.columns), pool.add(draft.values)};
  }

  LevelCopy& copy_;
  const formats::MatrixView& view_;
  std::span<const std::byte> picks_;
  long column_base_;
  const Levels& levels_;
  std::optional<Writers> writers_;
  int threads_;
  const formats::Format* format_ = nullptr;
};

bool LevelCopy::can_serve(const Loop& loop) {
  return loop.product.kind == ProductForm::Kind::gather && loop.product.evaluate == nullptr &&
         loop.listed.kernel != nullptr;
}

bool LevelCopy::can_split(const Loop& loop) {
  const IndexArray columns = {nullptr, sizeof(std::int32_t), true};
  return csr::find_strip_kernel(loop.product.semiring, loop.product.scalar, columns, true,
                                csr::KernelVariant::grouped) != nullptr;
}

bool LevelCopy::can_hold(const InspectedMatrix& matrix, const Levels& levels) {
  constexpr long kMost = std::numeric_limits<std::int32_t>::max();
  if (matrix.obstacle() != nullptr || matrix.view().columns > kMost) return false;
  const std::span offsets = matrix.view().offsets;
  const auto is_too_long = [&](const Levels::Block& block, const Levels::Block& next) {
    return offsets[next.first_row] - offsets[block.first_row] > kMost;
  };
  return std::ranges::adjacent_find(levels.blocks, is_too_long) == levels.blocks.end();
}

LevelCopy::LevelCopy(const InspectedMatrix& matrix, const Levels& levels, std::optional<Writers> writers,
                     int threads, const Team& team)
    : runs_backwards_(writers && writers->step < 0),
      steps_(levels.steps.size() - 1),
      blocks_(levels.block_count()) {
  const formats::MatrixView& view = matrix.view();
  const std::size_t size = formats::scalar_bytes(view.scalar);
  variant_ = csr::choose_variant(arrays_of(view.offsets.data(), view.column.data(), view.values, view.scalar),
                                 view.rows)
                 .value_or(csr::KernelVariant::grouped);
  simd::visit_scalar(view.scalar, [&]<class T>(T /*zero*/) {
    const T empty = simd::empty_sum<T>(view.semiring);
    std::memcpy(empty_sum_.data(), &empty, sizeof empty);
  });

  Packer packer(*this, matrix, levels, writers, threads);
  packer.choose_far_format();
  for (int thread = 0; thread < threads; ++thread) pools_.emplace_back(view.column.size() * size / threads);
  try_each(team, threads, [&](long thread) {
    for (long block = thread; block < levels.block_count(); block += threads)
      packer.pack(block, pools_[thread]);
    pools_[thread].forget_hashes();
  });
  const std::size_t needed =
      std::ranges::max_element(blocks_, {}, &Block::rows)->rows * size + formats::kResultSlack;
  strip_bytes_ = simd::in_whole_lines(needed);
}

void LevelCopy::multiply_far(const ProductForm& form, long block, std::byte* workspace) const {
  const Block& own = blocks_[block];
  const std::size_t size = formats::scalar_bytes(form.scalar);
  ProductForm shifted = form;
  shifted.source = source_from(form, own.far_column);
  if (own.packed_far) {
    const std::span rows = own.packed_far->strip_rows();
    // A strip's results must be aligned, so they may go by way of the workspace's second half.
    for (long strip = 0; strip + 1 < std::ssize(rows); ++strip) {
      std::byte* const wanted = workspace + rows[strip] * size;
      std::byte* const aligned =
          address_of(wanted) % simd::kCacheLine == 0 ? wanted : workspace + strip_bytes_;
      own.packed_far->multiply(strip, shifted.source, aligned);
      if (aligned != wanted) std::memcpy(wanted, aligned, (rows[strip + 1] - rows[strip]) * size);
    }
  } else if (own.far.bounds != nullptr) {
    const CsrArrays arrays = arrays_of(own.far.bounds, own.far.columns, own.far.values, form.scalar);
    const csr::Kernel kernel(arrays, shifted, own.rows, variant_);
    for (long first = 0; first < own.rows; first += csr::Kernel::kMostRows)
      kernel.multiply(first, static_cast<int>(std::min<long>(own.rows - first, csr::Kernel::kMostRows)),
                      workspace + first * size, {});
  }
}

SweepTerms LevelCopy::terms_of(const ProductForm& form, long block, long step,
                               const std::byte* workspace) const {
  const Block& own = blocks_[block];
  const Entries& near = steps_[step].near;
  SweepTerms terms = {empty_sum_.data(), 0,           near.bounds,
                      near.columns,      near.values, source_from(form, own.near_column),
                      steps_[step].picks};
  if (own.packed_far || own.far.bounds != nullptr) {
    terms.far = runs_backwards_ ? workspace + (own.rows - 1) * formats::scalar_bytes(form.scalar) : workspace;
    terms.far_step = runs_backwards_ ? -1 : 1;
  }
  return terms;
}

std::size_t LevelCopy::bytes() const {
  std::size_t total = steps_.size() * sizeof(Step) + blocks_.size() * sizeof(Block);
  for (const ArrayPool& pool : pools_) total += pool.bytes();
  for (const Block& block : blocks_) total += block.packed_far ? block.packed_far->bytes() : 0;
  return total;
}

}  // namespace quartet::detail
