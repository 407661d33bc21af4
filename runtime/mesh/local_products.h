// A gather on a mesh. Each processor multiplies its block by its aligned part of the source, and the partial
// results of a mesh row are then combined from left to right.
#pragma once

#include <memory>
#include <vector>

#include "quartet/mesh.h"
#include "runtime/distributions/mesh_row.h"
#include "runtime/formats/format.h"
#include "runtime/loop/loop.h"
#include "runtime/simd/buffer.h"
#include "runtime/simd/semiring.h"
#include "runtime/support/parts.h"

namespace quartet::detail {

// Processors are numbered along the mesh rows.
class LocalProducts {
 public:
  // All but `matrix` and `form` must outlive it.
  LocalProducts(const ProductForm& form, const distributions::GlobalMatrix& matrix,
                const distributions::Axis& rows, const distributions::Axis& columns,
                std::span<const distributions::MeshRow> mesh_rows);

  void pack(const formats::Format& format, std::span<const int> own_processors, const Team& team);
  std::size_t bytes() const;
  int processors() const { return rows_.processors() * columns_.processors(); }
  const distributions::Axis& columns() const { return columns_; }
  long lowest_column() const { return lowest_column_; }
  // By its local rows.
  std::byte* partials_of(int processor) const;

  // The three steps of a run. All threads must finish each before any begins the next.
  bool aligns_source() const { return !source_columns_.empty(); }
  void align_source(const ProductForm& form, int mesh_column, int thread, int threads) const;
  void multiply(const Loop& loop, int processor) const;
  void combine(Range rows, void* results) const;

 private:
  struct PackedBlock {
    std::unique_ptr<formats::Packed> packed;
    simd::Buffer<std::byte> source, results;
  };

  void list_source_columns(const distributions::GlobalMatrix& matrix);
  void multiply_packed(const PackedBlock& block, const std::byte* source, std::byte* results) const;

  const distributions::Axis &rows_, &columns_;
  std::span<const distributions::MeshRow> mesh_rows_;
  Section section_;
  Semiring semiring_;
  Scalar scalar_;
  std::size_t scalar_bytes_;
  long lowest_column_;
  std::vector<std::uint32_t>
      source_columns_;                // of the aligned source, from the lowest; none if it is the user's
  std::vector<std::int32_t> places_;  // of the loop's rows in a vector aligned with the rows
  simd::Buffer<std::byte> source_, partials_;  // the latter is one such vector for each mesh column
  std::vector<PackedBlock> packed_;
};

}  // namespace quartet::detail
