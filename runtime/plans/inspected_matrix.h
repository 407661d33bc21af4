// Turns the entries that an inspector reports into the compressed rows that formats pack.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/formats/format.h"
#include "runtime/loop/loop.h"
#include "runtime/simd/buffer.h"
#include "runtime/support/parts.h"

namespace quartet::detail {

// Refers to the user's own columns and values where they will do. For a scatter its rows are the
// targets. May throw std::bad_alloc.
class InspectedMatrix {
 public:
  // `known_columns` spares a scan. It must be borrowed_columns() from arrays with the same pattern.
  // Entries that must be copied may take up to `budget` bytes.
  InspectedMatrix(const Loop& loop, Partition partition, const Team& team,
                  std::optional<Span> known_columns = {}, std::size_t budget = ~std::size_t{0});

  // Whether the loop has CSR arrays whose entries need no inspector to gather them.
  static bool is_plain(const Loop& loop);

  // Why the matrix cannot be packed, or null. If there is a reason, nothing else is valid.
  const char* obstacle() const { return obstacle_; }

  const formats::MatrixView& view() const { return view_; }
  // Packing this may destroy the values, unless they are the user's own.
  formats::MatrixView spendable_view();
  // The user's numbers for the view's column 0 and, in a scatter, its row 0.
  long column_base() const { return column_base_; }
  long target_base() const { return target_base_; }
  const QuartetRows& rows() const { return rows_; }

  // A value for each row, of the view's type, or none. See EntryVisitor::pick().
  std::span<const std::byte> picks() const { return picks_.span(); }

  // If the view is just the user's arrays, the span of their columns.
  std::optional<Span> borrowed_columns() const { return borrowed_columns_; }

  // Equal for matrices that differ at most in their values.
  std::uint64_t pattern_hash(const Team& team) const;

 private:
  bool borrow(const Loop& loop, const Team& team, std::optional<Span> known_columns);
  void gather(const Loop& loop, Partition partition, const Team& team, std::size_t budget);
  std::int64_t near_column(long column) const;
  bool place_columns(const Loop& loop, Span columns, std::int64_t entries);
  bool place_targets(const EntryVisitor& all);
  void sort_by_target(const Loop& loop, Partition partition, const Team& team, const EntryVisitor& storer);

  QuartetRows rows_;
  formats::MatrixView view_;
  const char* obstacle_ = nullptr;
  long column_base_ = 0, target_base_ = 0;
  std::optional<Span> borrowed_columns_;
  simd::Buffer<std::int64_t> offsets_;
  simd::Buffer<std::uint32_t> columns_;
  simd::Buffer<std::byte> values_, picks_;
};

}  // namespace quartet::detail
