#include "runtime/plans/packed_product.h"

#include <algorithm>
#include <utility>

#include "runtime/dependence/touches.h"
#include "runtime/formats/survey.h"
#include "runtime/simd/semiring.h"

namespace quartet::detail {
namespace {

// Without it, one core's prefetcher runs on into the next part's results and takes their cache lines away,
// after every strip.
constexpr std::size_t kGapBetweenResults = 8192;
// How many elements ahead a reordered source is fetched.
constexpr long kPrefetchColumns = 32;
// A *window* of this many columns stays in the second cache, even if the source is made from a few vectors.
constexpr std::uint32_t kWindowColumns = 8192;

template <class T>
void copy_source(const T* source, const SourceRequest& request) {
  const auto [index, first, end, base, compact, buffer] = request;
  auto* const out = static_cast<T*>(buffer);
  for (long k = first; k < end; ++k) {
    __builtin_prefetch(at(source, base + index[std::min(k + kPrefetchColumns, end - 1)]));
    out[k] = *at(source, base + index[k]);
  }
}

std::vector<std::uint32_t> columns_in_use(const formats::MatrixView& matrix) {
  std::vector<std::uint8_t> used(matrix.columns);
  for (const std::uint32_t column : matrix.column) used[column] = 1;
  std::vector<std::uint32_t> list;
  for (std::uint32_t column = 0; column < matrix.columns; ++column) {
    if (used[column] != 0) list.push_back(column);
  }
  return list;
}

// An order sweeps the columns once for each heat. Taken window by window, it reads the source only once. The
// coldest, which are the densest, go first and bring the window in.
std::vector<Range> pieces_by_window(std::span<const std::uint32_t> order) {
  const auto window = [&](long position) { return order[position] / kWindowColumns; };
  std::vector<Range> pieces;
  for (long end = std::ssize(order), first = end - 1; first >= 0; --first) {
    if (first == 0 || window(first - 1) != window(first))
      pieces.push_back({first, std::exchange(end, first)});
  }
  std::ranges::sort(pieces, {}, [&](Range piece) { return std::pair(window(piece.first), -piece.first); });
  return pieces;
}

}  // namespace

void fetch_source(const ProductForm& form, const SourceRequest& request) {
  if (form.evaluate != nullptr) return form.evaluate(form.source, &request);
  // A vector is copied only to reorder it, so the request is compact.
  simd::visit_scalar(form.scalar,
                     [&]<class T>(T /*zero*/) { copy_source(static_cast<const T*>(form.source), request); });
}

PackedProduct::PackedProduct(const formats::Format& format, InspectedMatrix matrix, const ProductForm& form,
                             const Team& team)
    : PackedProduct(format, matrix.spendable_view(), form, team) {
  column_base_ = matrix.column_base();
  target_base_ = matrix.target_base();
  rows_ = matrix.rows();
}

PackedProduct::PackedProduct(const formats::Format& format, const formats::MatrixView& matrix,
                             const ProductForm& form, const Team& team)
    : packed_(format.pack(matrix, team)) {
  format_name_ = format.name;
  const auto rows = packed_->strip_rows();
  for (const std::int64_t strip : packed_->part_strips()) partition_.push_back(rows[strip]);
  std::int64_t longest = 0;
  for (std::size_t strip = 0; strip + 1 < rows.size(); ++strip) {
    longest = std::max(longest, rows[strip + 1] - rows[strip]);
  }
  const std::size_t needed = longest * result_bytes(form) + formats::kResultSlack;
  result_bytes_ = simd::in_whole_lines(needed) + kGapBetweenResults;
  results_ = simd::Buffer<std::byte>(result_bytes_ * part_count(partition_));
  make_source_buffer(matrix, form);
  count_bytes();
}

void PackedProduct::make_source_buffer(const formats::MatrixView& matrix, const ProductForm& form) {
  fetched_columns_ = std::ssize(packed_->column_order());
  if (fetched_columns_ > 0) {
    reordered_pieces_ = pieces_by_window(packed_->column_order());
    source_ = simd::Buffer<std::byte>(fetched_columns_ * formats::scalar_bytes(form.scalar));
  } else if (form.evaluate != nullptr) {
    used_columns_ = columns_in_use(matrix);
    fetched_columns_ = std::ssize(used_columns_);
    source_ = simd::Buffer<std::byte>(matrix.columns * formats::scalar_bytes(form.scalar));
    if (fetched_columns_ == matrix.columns) {
      used_columns_ = std::vector<std::uint32_t>();
    } else {
      // Kernels may load the elements between those in use.
      std::ranges::fill(source_.span(), std::byte{0});
    }
  }
}

bool PackedProduct::refresh(const InspectedMatrix& matrix, const Team& team) {
  if (!packed_->refresh(matrix.view(), team)) return false;
  count_bytes();
  return true;
}

void PackedProduct::count_bytes() {
  bytes_ = packed_->bytes() + results_.bytes() + source_.bytes() +
           used_columns_.size() * sizeof(std::uint32_t) + reordered_pieces_.size() * sizeof(Range);
}

void PackedProduct::fill_source(const ProductForm& form, int thread, int threads) const {
  if (!buffers_source()) return;
  if (reordered_pieces_.empty()) {
    const Range own = share_of(fetched_columns_, thread, threads);
    const std::uint32_t* const listed = used_columns_.empty() ? nullptr : used_columns_.data();
    return fetch_source(form, {listed, own.first, own.end, column_base_, false, source_.data()});
  }
  const Range own = share_of(std::ssize(reordered_pieces_), thread, threads);
  for (const Range piece : std::span(reordered_pieces_).subspan(own.first, own.size()))
    fetch_source(
        form, {packed_->column_order().data(), piece.first, piece.end, column_base_, true, source_.data()});
}

void PackedProduct::prepare(const Loop& loop, int thread, int threads) const {
  fill_source(loop.product, thread, threads);
  if (buffers_source() && threads > 1) loop.caller.barrier();
}

void PackedProduct::multiply(const ProductForm& form, int part, const UseStrip& use) const {
  const formats::TermSource term = {form.term, form.source, rows_, column_base_};
  const void* const source = form.term != nullptr ? &term
                             : buffers_source()
                                 ? static_cast<const void*>(source_.data())
                                 : at(static_cast<const std::byte*>(form.source),
                                      column_base_ * static_cast<long>(formats::scalar_bytes(form.scalar)));
  void* const results = results_.data() + part * result_bytes_;
  const auto rows = packed_->strip_rows();
  for (auto strip = packed_->part_strips()[part]; strip < packed_->part_strips()[part + 1]; ++strip) {
    packed_->multiply(strip, source, results);
    use({rows[strip], rows[strip + 1]}, results);
  }
}

}  // namespace quartet::detail
