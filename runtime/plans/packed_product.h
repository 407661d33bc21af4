#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/plans/inspected_matrix.h"

namespace quartet::detail {

// Fetches the elements of a product's source that are asked for.
void fetch_source(const ProductForm& form, const SourceRequest& request);

// A matrix that is stored anew for a gather, or transposed for a scatter, and gives results strip by strip.
class StoredProduct {
 public:
  using UseStrip = std::function<void(Range rows, const void* results)>;

  virtual ~StoredProduct() = default;

  std::string_view format_name() const { return format_name_; }
  Partition partition() const { return partition_; }
  // In a scatter, the element of the target that row 0 stands for.
  long target_base() const { return target_base_; }
  std::size_t bytes() const { return bytes_; }

  // Every thread of the team calls this before it multiplies.
  virtual void prepare(const Loop& loop, int thread, int threads) const = 0;
  // Calls `use` for each strip of the part, in order.
  virtual void multiply(const ProductForm& form, int part, const UseStrip& use) const = 0;
  // Whether a scatter's results can be combined into all targets, given whether they can into these.
  virtual bool folds_everywhere(bool folds) const { return folds; }

 protected:
  std::string_view format_name_;
  std::vector<long> partition_;
  long target_base_ = 0;
  std::size_t bytes_ = 0;
};

// A packed copy, with the buffers that its runs need.
class PackedProduct final : public StoredProduct {
 public:
  PackedProduct(const formats::Format& format, const formats::MatrixView& matrix, const ProductForm& form,
                const Team& team);
  PackedProduct(const formats::Format& format, InspectedMatrix matrix, const ProductForm& form,
                const Team& team);

  // Takes new values on the same pattern. False if the copy must be packed again instead.
  bool refresh(const InspectedMatrix& matrix, const Team& team);

  // One thread's share of prepare(), without the wait for the others.
  void fill_source(const ProductForm& form, int thread, int threads) const;
  void prepare(const Loop& loop, int thread, int threads) const override;
  void multiply(const ProductForm& form, int part, const UseStrip& use) const override;

 private:
  bool buffers_source() const { return source_.size() > 0; }
  void make_source_buffer(const formats::MatrixView& matrix, const ProductForm& form);
  void count_bytes();

  std::unique_ptr<formats::Packed> packed_;
  long column_base_ = 0;
  QuartetRows rows_ = {};
  std::size_t result_bytes_ = 0;  // for each part
  simd::Buffer<std::byte> results_, source_;
  long fetched_columns_ = 0;
  std::vector<Range> reordered_pieces_;  // of the column order, as they are fetched
  // If the source is evaluated, in column order, and some are unused.
  std::vector<std::uint32_t> used_columns_;
};

}  // namespace quartet::detail
