#include "runtime/mesh/mesh_product.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>

#include "quartet/mesh.h"
#include "runtime/formats/survey.h"
#include "runtime/plans/choice.h"
#include "runtime/simd/semiring.h"

namespace quartet::detail {
namespace {

// The `full` enumeration, for loops that were translated with none.
template <class Ring, class T>
void multiply_local_crs(const LocalBlock& block, long rows, const T* source, T* results) {
  const auto* const data = static_cast<const T*>(block.data);
  const auto add = [&](T& total, std::int64_t entry) {
    T term = source[block.column[entry]];
    if (data != nullptr) term = Ring::term(data[entry], term);
    total = Ring::add(total, term);
  };
  for (long row = 0; row < rows; ++row) {
    // Four chains, since `auto` comes here with long rows, where one would wait on each addition.
    T a = Ring::template empty<T>(), b = a, c = a, d = a;
    std::int64_t entry = block.row[row];
    const std::int64_t end = block.row[row + 1];
    for (; entry + 4 <= end; entry += 4) {
      add(a, entry);
      add(b, entry + 1);
      add(c, entry + 2);
      add(d, entry + 3);
    }
    for (; entry < end; ++entry) add(a, entry);
    results[row] = Ring::add(Ring::add(a, b), Ring::add(c, d));
  }
}

// The same for a dense matrix, whose loop is inside the entries.
template <class T>
void multiply_dense(const LocalBlock& block, long rows, const QuartetDenseProduct& form, const T* source,
                    T* results) {
  const auto scale = static_cast<T>(form.options.scale);
  const long width = form.width;
  for (long row = 0; row < rows; ++row) {
    T* __restrict const sums = results + row * width;
    std::fill_n(sums, width, -T());
    for (std::int64_t entry = block.row[row]; entry < block.row[row + 1]; ++entry) {
      const T factor = block.data != nullptr ? scale * static_cast<const T*>(block.data)[entry] : scale;
      const T* const picked = source + block.column[entry] * width;
      for (long k = 0; k < width; ++k) sums[k] += factor * picked[k];
    }
  }
}

}  // namespace

MeshProduct::MeshProduct(const Loop& loop, distributions::LocalMatrices& matrices,
                         const QuartetRows& home_rows, std::vector<long> partition)
    : matrices_(matrices),
      semiring_(loop.is_product() ? loop.product.semiring : Semiring::plus_times),
      scalar_(loop.is_product() ? loop.product.scalar : loop.dense.scalar),
      width_(loop.is_product() ? 1 : loop.dense.width),
      element_bytes_(width_ * formats::scalar_bytes(scalar_)),
      partials_(matrices.rows().size() * matrices.columns().processors() * element_bytes_) {
  partition_ = std::move(partition);
  target_base_ = home_rows.first;
  format_name_ = "csr";
  places_.reserve(home_rows.count);
  for (long row = 0; row < home_rows.count; ++row)
    places_.push_back(static_cast<std::int32_t>(matrices.rows().place(home_rows.counter(row))));
  // Another rank sends nothing for a row in which it has no entries.
  simd::visit_kernel(semiring_, scalar_, [&]<class Ring, class T>() {
    for (int column = 0; column < matrices.columns().processors(); ++column) {
      T* const partials = reinterpret_cast<T*>(partials_.data()) + first_partial(column) * width_;
      for (const long place : places_)
        std::fill_n(partials + place * width_, width_, Ring::template empty<T>());
    }
  });
  count_bytes();
}

long MeshProduct::first_partial(int processor) const {
  const distributions::Axis& rows = matrices_.rows();
  return matrices_.mesh_column(processor) * rows.size() + rows.start(matrices_.mesh_row(processor));
}

std::vector<bool> MeshProduct::read_elements() const {
  std::vector<bool> is_read(matrices_.columns().size());
  for (const int processor : matrices_.own_processors()) {
    const long start = matrices_.columns().start(matrices_.mesh_column(processor));
    for (const std::uint32_t column : matrices_.matrix(processor).column) is_read[start + column] = true;
  }
  return is_read;
}

void MeshProduct::plan_alignment(const std::vector<bool>& is_read, Range home_columns) {
  const distributions::Axis& columns = matrices_.columns();
  source_ = simd::Buffer<std::byte>(columns.size() * element_bytes_);
  source_columns_ = simd::Buffer<std::uint32_t>(columns.size());
  for (int column = 0; column < columns.processors(); ++column) {
    auto [first, end] = columns.places(column, home_columns);
    while (first < end && !is_read[first]) ++first;
    if (first < end) home_elements_.push_back({first, end});
    // A column that no entry has may not be fetched, so the one before stands in for it.
    for (long place = first; place < end; ++place) {
      source_columns_[place] =
          is_read[place] ? columns.share(column).l2g(place - columns.start(column)) - columns.lowest()
                         : source_columns_[place - 1];
    }
  }
  // Kernels may load the elements between those in use. The first own processors have all own mesh columns.
  for (const int processor : matrices_.own_processors() | std::views::take(columns.processors())) {
    const int column = matrices_.mesh_column(processor);
    std::fill_n(source() + columns.start(column) * element_bytes_,
                columns.share(column).count * element_bytes_, std::byte{0});
  }
  count_bytes();
}

void MeshProduct::pack(const formats::Format* format, const Team& team) {
  const std::span own = matrices_.own_processors();
  packed_.resize(own.empty() ? 0 : own.back() + 1);
  ProductForm aligned = {};
  aligned.scalar = scalar_;
  try_each(team, std::ssize(own), [&](long k) {
    const distributions::LocalMatrix& local = matrices_.matrix(own[k]);
    if (local.column.empty()) return;
    formats::MatrixView view = {std::ssize(local.row) - 1,
                                matrices_.columns().share(matrices_.mesh_column(own[k])).count,
                                local.row,
                                local.column,
                                local.data.empty() ? nullptr : local.data.data(),
                                scalar_,
                                semiring_};
    const formats::Format* const chosen = format != nullptr ? format : choose_format(view, 1).format;
    if (chosen == nullptr) return;
    view.has_spare_values = !local.data.empty();
    packed_[own[k]] = std::make_unique<PackedProduct>(*chosen, view, aligned, Team());
    matrices_.release(own[k]);
  });
  if (format != nullptr) format_name_ = format->name;
  for (const std::unique_ptr<PackedProduct>& block : packed_) {
    if (block) format_name_ = block->format_name();
  }
  count_bytes();
}

void MeshProduct::count_bytes() {
  bytes_ = std::span(places_).size_bytes();
  for (const int processor : matrices_.own_processors())
    bytes_ += matrices_.rows_of(processor).count * element_bytes_;
  for (const Range elements : home_elements_)
    bytes_ += elements.size() * (element_bytes_ + sizeof(std::uint32_t));
  for (const std::unique_ptr<PackedProduct>& block : packed_) bytes_ += block ? block->bytes() : 0;
}

void MeshProduct::align_source(const Loop& loop, int thread, int threads) const {
  const long lowest = matrices_.columns().lowest();
  const auto* const dense = static_cast<const std::byte*>(loop.dense.source.first);
  const auto spacing = static_cast<long>(loop.dense.source.spacing * formats::scalar_bytes(scalar_));
  for (const Range elements : home_elements_) {
    const Range share = share_of(elements.size(), thread, threads);
    const long first = elements.first + share.first, end = elements.first + share.end;
    if (loop.is_product()) {
      fetch_source(loop.product, {source_columns_.data(), first, end, lowest, true, source()});
      continue;
    }
    for (long k = first; k < end; ++k)
      std::memcpy(source() + k * element_bytes_, at(dense, (lowest + source_columns_[k]) * spacing),
                  element_bytes_);
  }
}

void MeshProduct::multiply_block(const Loop& loop, int processor) const {
  const distributions::Axis& columns = matrices_.columns();
  const auto size = static_cast<long>(element_bytes_);
  const std::byte* const whole =
      source() != nullptr ? source()
                          : at(static_cast<const std::byte*>(loop.product.source), columns.lowest() * size);
  const void* const source = at(whole, columns.start(matrices_.mesh_column(processor)) * size);
  std::byte* const results = partials() + first_partial(processor) * size;

  if (processor < std::ssize(packed_) && packed_[processor]) {
    ProductForm aligned = {};
    aligned.scalar = scalar_;
    aligned.source = source;
    packed_[processor]->fill_source(aligned, 0, 1);
    return packed_[processor]->multiply(aligned, 0, [results, size](Range rows, const void* strip) {
      std::memcpy(results + rows.first * size, strip, rows.size() * size);
    });
  }
  const LocalBlock block = matrices_.matrix(processor).view();
  const LocalRows& rows = matrices_.rows_of(processor);
  if (loop.mesh != nullptr && loop.is_product())
    return loop.mesh->run(
        {rows, matrices_.form().section, &block, &block + 1, source, results, loop.rows, 0});
  simd::visit_kernel(semiring_, scalar_, [&]<class Ring, class T>() {
    T* const sums = reinterpret_cast<T*>(results);
    if (loop.is_product())
      return multiply_local_crs<Ring>(block, rows.count, static_cast<const T*>(source), sums);
    if constexpr (!kIsComplex<T>)
      multiply_dense(block, rows.count, loop.dense, static_cast<const T*>(source), sums);
  });
}

void MeshProduct::multiply_blocks(const Loop& loop, int thread, int threads) const {
  const std::span own = matrices_.own_processors();
  const Range share = share_of(std::ssize(own), thread, threads);
  for (const int processor : own.subspan(share.first, share.size())) multiply_block(loop, processor);
}

void MeshProduct::prepare(const Loop& loop, int thread, int threads) const {
  if (vote != nullptr) return;
  if (source() != nullptr) {
    align_source(loop, thread, threads);
    if (threads > 1) loop.caller.barrier();
  }
  multiply_blocks(loop, thread, threads);
  if (threads > 1) loop.caller.barrier();
}

void MeshProduct::multiply(const ProductForm& /*form*/, int part, const UseStrip& use) const {
  const Range rows = rows_of(partition_, part);
  const long width = width_, strip_rows = kStripScalars / width;
  simd::visit_kernel(semiring_, scalar_, [&]<class Ring, class T>() {
    alignas(simd::kCacheLine) std::array<std::byte, kStripScalars * sizeof(T)>
        bytes;  // NOLINT(*-member-init)
    T* const totals = reinterpret_cast<T*>(bytes.data());
    for (long first = rows.first; first < rows.end; first += strip_rows) {
      const std::span places(places_.data() + first, std::min(strip_rows, rows.end - first));
      for (int column = 0; column < matrices_.columns().processors(); ++column) {
        const T* const partials =
            reinterpret_cast<const T*>(partials_.data()) + first_partial(column) * width;
        const auto add = [&](T& total, T partial) {
          total = column == 0 ? partial : Ring::add(total, partial);
        };
        for (long row = 0; width == 1 && row < std::ssize(places); ++row)
          add(totals[row], partials[places[row]]);
        for (long row = 0; width > 1 && row < std::ssize(places); ++row) {
          for (long k = 0; k < width; ++k) add(totals[row * width + k], partials[places[row] * width + k]);
        }
      }
      use({first, first + std::ssize(places)}, totals);
    }
  });
}

}  // namespace quartet::detail
