// A product on a mesh. Each processor multiplies its block by its part of the aligned source, and the partial
// results of a mesh row are then combined from left to right. A scatter is a gather on the transposed matrix.
//
//   source     | mesh column 0 | mesh column 1 |                      each part by local numbers
//   partials   | processor 0,0 | 1,0 | 2,0 | 0,1 | 1,1 | 2,1 |
//
// A process aligns the source at its *home* columns, and combines the results of its home rows. Ranks have
// room for both vectors whole, touch only those parts and their own processors', and exchange the rest.
#pragma once

#include <memory>
#include <vector>

#include "runtime/distributions/local_matrices.h"
#include "runtime/plans/packed_product.h"

namespace quartet::detail {

class MeshProduct final : public StoredProduct {
 public:
  // So many combined results stay in the first-level cache until they are used. No element may have more.
  static constexpr long kStripScalars = 512;

  // The matrices must outlive it. `partition` divides the home rows among threads.
  MeshProduct(const Loop& loop, distributions::LocalMatrices& matrices, const QuartetRows& home_rows,
              std::vector<long> partition);

  // Of the source: the elements that own processors read. Only until they are packed.
  std::vector<bool> read_elements() const;
  // These elements of the source, as far as their columns are at home, will be filled on each run.
  void plan_alignment(const std::vector<bool>& is_read, Range home_columns);
  // Own blocks then exist only in this format, or where that is null in whichever suits each.
  void pack(const formats::Format* format, const Team& team);

  // An element of a product with a dense matrix is a whole row of that.
  std::size_t element_bytes() const { return element_bytes_; }
  std::byte* source() const { return source_.data(); }
  std::byte* partials() const { return partials_.data(); }
  long first_partial(int processor) const;

  // The steps of a run. All threads must finish each before any begins the next. Each takes a share.
  void align_source(const Loop& loop, int thread, int threads) const;
  void multiply_blocks(const Loop& loop, int thread, int threads) const;
  void multiply(const ProductForm& form, int part, const UseStrip& use) const override;

  void prepare(const Loop& loop, int thread, int threads) const override;
  bool folds_everywhere(bool folds) const override { return vote ? vote(folds) : folds; }

  // Set on ranks, which take the first two steps themselves. It says whether all have said true.
  bool (*vote)(bool own) = nullptr;

 private:
  void multiply_block(const Loop& loop, int processor) const;
  void count_bytes();

  distributions::LocalMatrices& matrices_;
  Semiring semiring_;
  Scalar scalar_;
  long width_;
  std::size_t element_bytes_;
  simd::Buffer<std::byte> source_, partials_;
  std::vector<Range> home_elements_;            // of the source; none if the user's is aligned as it stands
  simd::Buffer<std::uint32_t> source_columns_;  // of each of those, from the lowest
  std::vector<std::int32_t> places_;            // of the home rows among a mesh column's partial results
  std::vector<std::unique_ptr<PackedProduct>> packed_;  // by processor
};

}  // namespace quartet::detail
