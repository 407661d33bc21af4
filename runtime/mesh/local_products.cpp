#include "runtime/mesh/local_products.h"

#include <algorithm>
#include <cstring>

#include "runtime/dependence/touches.h"
#include "runtime/formats/survey.h"
#include "runtime/plans/packed_product.h"
#include "runtime/support/parts.h"

namespace quartet::detail {
namespace {

// The `full` enumeration, for loops that were translated with none.
template <class Ring, class T>
void multiply_local_crs(const Processor& processor) {
  const LocalBlock& block = *processor.first_block;
  const auto* const data = static_cast<const T*>(block.data);
  const auto* const source = static_cast<const T*>(processor.source);
  const auto add = [&](T& total, std::int64_t entry) {
    T term = source[block.column[entry]];
    if (data != nullptr) term = Ring::term(data[entry], term);
    total = Ring::add(total, term);
  };
  for (long row = 0; row < processor.rows.count; ++row) {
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
    static_cast<T*>(processor.results)[row] = Ring::add(Ring::add(a, b), Ring::add(c, d));
  }
}

}  // namespace

LocalProducts::LocalProducts(const ProductForm& form, const distributions::GlobalMatrix& matrix,
                             const distributions::Axis& rows, const distributions::Axis& columns,
                             std::span<const distributions::MeshRow> mesh_rows)
    : rows_(rows),
      columns_(columns),
      mesh_rows_(mesh_rows),
      section_(matrix.section),
      semiring_(form.semiring),
      scalar_(form.scalar),
      scalar_bytes_(formats::scalar_bytes(form.scalar)),
      lowest_column_(matrix.column_base + std::ranges::min(matrix.column)),
      places_(matrix.offsets.size() - 1),
      partials_(rows.size() * columns.processors() * scalar_bytes_) {
  for (int row = 0; row < rows.processors(); ++row) {
    const LocalRows& own = mesh_rows[row].rows();
    for (const std::int32_t local : std::span(own.dense_table, own.nlr)) {
      places_[matrix.ordinal(own.l2g(local))] = static_cast<std::int32_t>(rows.start(row) + local);
    }
  }
  if (form.evaluate != nullptr || !columns.is_contiguous()) list_source_columns(matrix);
}

// A column that no entry has may not be fetched, so the lowest stands in for it.
void LocalProducts::list_source_columns(const distributions::GlobalMatrix& matrix) {
  source_columns_.resize(columns_.size());
  source_ = simd::Buffer<std::byte>(source_columns_.size() * scalar_bytes_);
  for (const std::uint32_t each : matrix.column) {
    const long column = matrix.column_base + each;
    const int owner = columns_.owner(column);
    source_columns_[columns_.start(owner) + columns_.share(owner).g2l(column)] =
        static_cast<std::uint32_t>(column - lowest_column_);
  }
}

void LocalProducts::pack(const formats::Format& format, std::span<const int> own_processors,
                         const Team& team) {
  packed_.resize(processors());
  try_each(team, std::ssize(own_processors), [&](std::int64_t own) {
    const int processor = own_processors[own], column = processor % columns_.processors();
    const distributions::LocalMatrix& local =
        mesh_rows_[processor / columns_.processors()].matrices()[column];
    if (local.column.empty()) return;
    PackedBlock& block = packed_[processor];
    block.packed =
        format.pack({std::ssize(local.row) - 1, columns_.share(column).count, local.row, local.column,
                     local.data.empty() ? nullptr : local.data.data(), scalar_, semiring_},
                    Team());
    block.source = simd::Buffer<std::byte>(block.packed->column_order().size() * scalar_bytes_);
    block.results = simd::Buffer<std::byte>(local.row.size() * scalar_bytes_ + formats::kResultSlack);
  });
}

std::size_t LocalProducts::bytes() const {
  std::size_t bytes = std::span(source_columns_).size_bytes() + std::span(places_).size_bytes() +
                      source_.bytes() + partials_.bytes();
  for (const PackedBlock& block : packed_) {
    if (block.packed) bytes += block.packed->bytes() + block.source.bytes() + block.results.bytes();
  }
  return bytes;
}

void LocalProducts::align_source(const ProductForm& form, int mesh_column, int thread, int threads) const {
  const Range own = share_of(columns_.share(mesh_column).count, thread, threads);
  const long start = columns_.start(mesh_column);
  fetch_source(form, {source_columns_.data(), start + own.first, start + own.end, lowest_column_, true,
                      source_.data()});
}

std::byte* LocalProducts::partials_of(int processor) const {
  const int row = processor / columns_.processors(), column = processor % columns_.processors();
  return partials_.data() + (column * rows_.size() + rows_.start(row)) * scalar_bytes_;
}

void LocalProducts::multiply(const Loop& loop, int processor) const {
  const int row = processor / columns_.processors(), column = processor % columns_.processors();
  const auto scalars = [&](long count) { return count * static_cast<long>(scalar_bytes_); };
  const std::byte* const whole =
      aligns_source() ? source_.data()
                      : at(static_cast<const std::byte*>(loop.product.source), scalars(lowest_column_));
  const std::byte* const source = at(whole, scalars(columns_.start(column)));
  std::byte* const results = partials_of(processor);
  if (!packed_.empty() && packed_[processor].packed)
    return multiply_packed(packed_[processor], source, results);

  const LocalBlock* const block = &mesh_rows_[row].blocks()[column];
  const Processor own{mesh_rows_[row].rows(), section_, block, block + 1, source, results, loop.rows, 0};
  if (loop.mesh != nullptr) return loop.mesh->run(own);
  simd::visit_kernel(semiring_, scalar_, [&]<class Ring, class T>() { multiply_local_crs<Ring, T>(own); });
}

void LocalProducts::multiply_packed(const PackedBlock& block, const std::byte* source,
                                    std::byte* results) const {
  if (const auto order = block.packed->column_order(); !order.empty()) {
    ProductForm aligned = {};
    aligned.scalar = scalar_;
    aligned.source = source;
    fetch_source(aligned, {order.data(), 0, std::ssize(order), 0, true, block.source.data()});
    source = block.source.data();
  }
  const auto rows = block.packed->strip_rows();
  for (std::int64_t strip = 0; strip + 1 < std::ssize(rows); ++strip) {
    block.packed->multiply(strip, source, block.results.data());
    std::memcpy(results + rows[strip] * scalar_bytes_, block.results.data(),
                (rows[strip + 1] - rows[strip]) * scalar_bytes_);
  }
}

void LocalProducts::combine(Range rows, void* results) const {
  const std::span places(places_.data() + rows.first, rows.size());
  simd::visit_kernel(semiring_, scalar_, [&]<class Ring, class T>() {
    T* const totals = static_cast<T*>(results);
    const T* partials = reinterpret_cast<const T*>(partials_.data());
    for (std::size_t k = 0; k < places.size(); ++k) totals[k] = partials[places[k]];
    for (int column = 1; column < columns_.processors(); ++column) {
      partials += rows_.size();
      for (std::size_t k = 0; k < places.size(); ++k) totals[k] = Ring::add(totals[k], partials[places[k]]);
    }
  });
}

}  // namespace quartet::detail
