#pragma once

#include <memory>
#include <vector>

#include "runtime/plans/inspected_matrix.h"

namespace quartet::detail {

// Fetches the elements of a product's source that are asked for.
void fetch_source(const ProductForm& form, const SourceRequest& request);

// A packed copy, with the buffers that its runs need.
class PackedProduct {
 public:
  PackedProduct(const formats::Format& format, InspectedMatrix matrix, const ProductForm& form,
                const Team& team);

  // Takes new values on the same pattern. False if the copy must be packed again instead.
  bool refresh(const InspectedMatrix& matrix, const Team& team);

  std::string_view format_name() const { return format_name_; }
  Partition partition() const { return partition_; }
  long target_base() const { return target_base_; }
  std::size_t bytes() const { return bytes_; }

  // If so, each thread must call fill_source(), and then wait for the others, before any multiplies.
  bool buffers_source() const { return source_.size() > 0; }
  void fill_source(const ProductForm& form, int processor, int count) const;

  // Calls `use(rows, results)` for each strip of the part, in order.
  template <class Use>
  void multiply(const ProductForm& form, int part, const Use& use) const {
    const void* const source = source_for(form);
    void* const results = results_.data() + part * result_bytes_;
    const auto rows = packed_->strip_rows();
    for (auto strip = packed_->part_strips()[part]; strip < packed_->part_strips()[part + 1]; ++strip) {
      packed_->multiply(strip, source, results);
      use(Range{rows[strip], rows[strip + 1]}, results);
    }
  }

 private:
  void make_source_buffer(const formats::MatrixView& matrix, const ProductForm& form);
  void count_bytes();
  const void* source_for(const ProductForm& form) const;

  std::string_view format_name_;
  std::unique_ptr<formats::Packed> packed_;
  long column_base_, target_base_;
  std::vector<long> partition_;
  std::size_t bytes_ = 0;
  std::size_t result_bytes_ = 0;  // for each part
  simd::Buffer<std::byte> results_, source_;
  long fetched_columns_ = 0;
  std::vector<Range> reordered_pieces_;  // of the column order, as they are fetched
  // If the source is evaluated, in column order, and some are unused.
  std::vector<std::uint32_t> used_columns_;
};

}  // namespace quartet::detail
