// The descriptors of BRS: what the processors of one mesh row keep of a matrix.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "quartet/local.h"
#include "runtime/distributions/axis.h"

namespace quartet::distributions {

// The entries that a loop reads, as compressed rows in the order in which it runs them. Entries, columns and
// the span of the rows must each fit in 31 bits.
struct GlobalMatrix {
  Triplet rows;
  bool rows_fall = false;
  Section section;                        // normal: see below
  std::span<const std::int64_t> offsets;  // empty if only rows are dealt out
  std::span<const std::uint32_t> column;
  long column_base = 0;  // the global number of column 0
  const void* data = nullptr;
  std::size_t datum_bytes = 0;

  // Of the run of a row in the triplet.
  long ordinal(long row) const { return (rows_fall ? rows.high - row : row - rows.low) / rows.stride; }
};

// With loff >= 0, roff >= 1 and stride >= 1, skipping as many entries.
Section normal(Section section);

// What describes a row's entries besides the local CRS.
enum class Descriptor : std::uint8_t { none, quartet, sparse_table };

// The slots that one processor's CS would have if it owned every row.
double slots_in_cs(const GlobalMatrix& matrix);

// Owns the vectors of a LocalBlock.
struct LocalMatrix {
  std::vector<std::byte> data;
  std::vector<std::uint32_t> column;
  std::vector<std::int64_t> row{0}, ra;
  std::vector<std::int32_t> cs, sp_index;

  LocalBlock view() const;
  std::size_t bytes() const;
};

class MeshRow {
 public:
  MeshRow() = default;
  MeshRow(const GlobalMatrix& matrix, const Share& rows, const Axis& columns, Descriptor descriptor);
  MeshRow(MeshRow&&) = default;
  MeshRow& operator=(MeshRow&&) = default;

  const LocalRows& rows() const { return rows_; }
  // One of each for each mesh column; none if only rows are dealt out.
  std::span<const LocalBlock> blocks() const { return blocks_; }
  std::span<const LocalMatrix> matrices() const { return matrices_; }
  std::size_t bytes() const;

 private:
  void add_entries(const GlobalMatrix& matrix, long row, const Axis& columns, Descriptor descriptor);
  void add_unread_slots(long count);

  LocalRows rows_;
  std::vector<std::int32_t> dense_table_;
  std::vector<LocalMatrix> matrices_;
  std::vector<LocalBlock> blocks_;
};

}  // namespace quartet::distributions
