// What the five formats share: each turns its segments back into batches of entries, for one kernel.
#pragma once

#include <memory>

#include "runtime/formats/flat_copy.h"
#include "runtime/formats/hicamp/hicamp.h"
#include "runtime/formats/hicamp/segment.h"

namespace quartet::formats::hicamp {

// Larger batches walk down from the root less often, and take more of the first-level cache.
inline constexpr std::size_t kBatch = 512;
inline constexpr std::size_t kMostValueWords = 4;

inline std::size_t value_words(const MatrixView& matrix) { return value_bytes(matrix) / sizeof(Word); }

// Entries in any order.
struct Batch {
  const Word* deltas;
  const Word* values;  // null if there are none
  std::size_t entries;
};

// Entries still in the store, two to a leaf: at degree 4, values of 8 bytes fill leaves as fast as deltas do.
struct LeafBatch {
  static constexpr int kDegree = 4;
  static constexpr std::size_t kValueWords = 2;

  const Word* lines;
  const Plid* deltas;
  const Plid* values;
  std::size_t leaves;
};

// The product of one strip, while its entries arrive.
struct Accumulator {
  // The first delta counts from `last`, which must be in one of the strip's rows.
  void add(const Batch& batch) { add_batch(*this, batch); }
  void add(const LeafBatch& batch) { add_leaves(*this, batch); }

  void (*add_batch)(Accumulator& accumulator, const Batch& batch);
  void (*add_leaves)(Accumulator& accumulator, const LeafBatch& batch);
  const void* source;
  void* results;
  Word first_row;
  Spot last;
};

// Sets `rows` results to the empty sum, and returns the accumulator for them.
Accumulator start_strip(Scalar scalar, Semiring semiring, const void* source, void* results,
                        std::int64_t first_row, std::int64_t rows);

class Encoding {
 public:
  virtual ~Encoding() = default;

  virtual void decode(std::int64_t strip, Accumulator& accumulator) const = 0;
  // False if the values cannot be changed without encoding the pattern again.
  virtual bool refresh(const MatrixView& matrix) = 0;
  // Fills in its own members.
  virtual void flatten(FlatCopy& flat, Arrays& arrays) const = 0;
  // Of what says where each strip starts, which is not in the store.
  virtual std::size_t index_bytes() const = 0;
};

// The compressed formats, whose segments are lists with an item for each entry or row.
std::unique_ptr<Encoding> encode_lists(Scheme scheme, Store& store, const MatrixView& matrix,
                                       const StripPartition& partition);

// The formats that store a matrix as if it were dense, and leave its zeros to the store. The partition is an
// aligned one, with a height that is a power of two and at least 32, so that no word lies in two tiles.
std::unique_ptr<Encoding> encode_cells(Scheme scheme, Store& store, const MatrixView& matrix,
                                       const StripPartition& partition, const Team& team);

}  // namespace quartet::formats::hicamp
