// BRS: what each processor of a mesh stores of a matrix, which is its *block*.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "runtime/distributions/axis.h"

namespace quartet::distributions {

// Some entries of a matrix. Rows and columns count from the lowest of their axes, and fit in 31 bits.
struct Entries {
  std::vector<std::uint32_t> row, column;
  std::vector<std::byte> data;
};

// Hands each batch of a matrix's entries to its argument, in the same order at every call.
using EntryStream = std::function<void(const std::function<void(const Entries&)>&)>;

// With loff >= 0, roff >= 1 and stride >= 1, skipping as many entries.
Section normal(Section section);

// What describes a row's entries besides the local CRS.
enum class Descriptor : std::uint8_t { none, quartet, sparse_table };

struct BlockForm {
  Section section;  // normal
  Descriptor descriptor = Descriptor::none;
  std::size_t datum_bytes = 0;
  bool aligns_columns = true;  // otherwise Column counts from the lowest of all
};

// Owns the vectors of a LocalBlock.
struct LocalMatrix {
  std::vector<std::byte> data;
  std::vector<std::uint32_t> column;
  std::vector<std::int64_t> row, ra;
  std::vector<std::int32_t> cs, sp_index;

  LocalBlock view() const;
};

// The blocks of some of the processors, which are numbered along the mesh rows.
class LocalMatrices {
 public:
  // `triplet` is the rows that are run. `own_processors` must rise.
  LocalMatrices(Axis rows, Axis columns, Triplet triplet, BlockForm form, std::vector<int> own_processors);

  // Goes through the entries twice, to count and then to place them, so no vector is larger than it must be.
  // Those of other processors are left out, but a Vector Quartet needs all of its mesh row's.
  void fill(const EntryStream& stream, const Team& team);

  const Axis& rows() const { return rows_; }
  const Axis& columns() const { return columns_; }
  const BlockForm& form() const { return form_; }
  std::span<const int> own_processors() const { return own_processors_; }
  int mesh_row(int processor) const { return processor / columns_.processors(); }
  int mesh_column(int processor) const { return processor % columns_.processors(); }

  // These two are for own processors.
  const LocalRows& rows_of(int processor) const { return local_rows_[mesh_row(processor)]; }
  const LocalMatrix& matrix(int processor) const { return matrices_[processor]; }
  // For a processor that will keep its block in another form.
  void release(int processor) { matrices_[processor] = {}; }

  std::size_t bytes() const;

 private:
  template <class Visit>
  void for_each_entry(const Entries& entries, int thread, int threads, const Visit& visit);
  void count(const Entries& entries, int thread, int threads);
  void make_room(LocalMatrix& local) const;
  void place(const Entries& entries, int thread, int threads);

  Axis rows_, columns_;
  BlockForm form_;
  std::vector<int> own_processors_;
  std::vector<LocalRows> local_rows_;  // by mesh row, as are the tables
  std::vector<std::vector<std::int32_t>> dense_tables_;
  std::vector<LocalMatrix> matrices_;  // by processor
};

}  // namespace quartet::distributions
