// Turns the entries that a walk reports into the compressed rows that formats pack.
#pragma once

#include <cstdint>

#include "quartet/loop.h"
#include "runtime/formats/format.h"
#include "runtime/simd/buffer.h"
#include "runtime/support/parts.h"

namespace quartet::detail {

// Refers to the user's own columns and values where they will do. For a transposed product its rows are the
// targets. May throw std::bad_alloc.
class InspectedMatrix {
 public:
  InspectedMatrix(const Loop& loop, Cuts cuts, const Team& team);

  // Why the matrix cannot be packed, or null. If there is a reason, nothing else is valid.
  const char* obstacle() const { return obstacle_; }

  const formats::MatrixView& view() const { return view_; }
  // The user's numbers for the view's column 0 and, if transposed, its row 0.
  long column_base() const { return column_base_; }
  long target_base() const { return target_base_; }

  // Equal for matrices that differ at most in their values.
  std::uint64_t pattern_hash(const Team& team) const;

 private:
  bool borrow(const Loop& loop, const Team& team);
  void copy(const Loop& loop, Cuts cuts, const Team& team);
  bool place_columns(const Loop& loop, Span columns, std::int64_t entries);
  void transpose(const simd::Buffer<std::uint32_t>& targets, const Team& team);

  formats::MatrixView view_;
  const char* obstacle_ = nullptr;
  long column_base_ = 0, target_base_ = 0;
  simd::Buffer<std::int64_t> offsets_;
  simd::Buffer<std::uint32_t> columns_;
  simd::Buffer<std::byte> values_;
};

}  // namespace quartet::detail
