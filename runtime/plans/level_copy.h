#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "quartet/sweep_strip.h"
#include "runtime/formats/csr/kernels.h"
#include "runtime/plans/array_pool.h"
#include "runtime/plans/inspected_matrix.h"
#include "runtime/plans/levels.h"

namespace quartet::detail {

// Says which row writes each element of a sweep's source: row r writes column first + step * r.
struct Writers {
  long first, step;

  // Nothing unless that is all that the loop writes of what it reads.
  static std::optional<Writers> of(const Loop& loop, const Hazards& hazards);

  // Whether any row has an entry in the column that it writes.
  bool meet_own_entries(const InspectedMatrix& matrix, const Team& team) const;
};

// A sweep's matrix, in two parts. An entry is *near* if its source is written earlier in its own block, or in
// a block that another thread may still be running. The others are *far*: a block multiplies by them before
// its first step, in any order and in any format. Near entries are stored step by step. Indices count from
// their block, and equal arrays are stored once, so that on a regular grid little but the distinct values
// remains.
class LevelCopy {
 public:
  // Whether the loop's body can take the results.
  static bool can_serve(const Loop& loop);
  // Whether, given the writers, there is also a kernel for far entries.
  static bool can_split(const Loop& loop);
  // Whether the indices fit.
  static bool can_hold(const InspectedMatrix& matrix, const Levels& levels);

  // For a run on so many threads. With no writers, all entries are near.
  LevelCopy(const InspectedMatrix& matrix, const Levels& levels, std::optional<Writers> writers, int threads,
            const Team& team);

  // What each thread needs for multiply_far().
  std::size_t workspace_bytes() const { return 2 * strip_bytes_; }
  void multiply_far(const ProductForm& form, long block, std::byte* workspace) const;

  // Counted from the first of their block.
  std::span<const std::int32_t> rows_of_step(long step) const { return steps_[step].rows; }
  SweepTerms terms_of(const ProductForm& form, long block, long step, const std::byte* workspace) const;

  std::size_t bytes() const;

 private:
  struct Entries {
    const std::uint32_t* bounds = nullptr;
    const std::int32_t* columns = nullptr;
    const void* values = nullptr;
  };
  struct Step {
    std::span<const std::int32_t> rows;
    Entries near;
    const void* picks = nullptr;
  };
  struct Block {
    long rows = 0;
    long near_column = 0, far_column = 0;  // from which the columns count
    // One or neither of these. If the sweep runs backwards, their rows do too.
    Entries far;
    std::unique_ptr<formats::Packed> packed_far;
  };
  class Packer;

  bool runs_backwards_ = false;
  formats::csr::KernelVariant variant_;
  std::size_t strip_bytes_ = 0;
  alignas(double) std::array<std::byte, 2 * sizeof(double)> empty_sum_;
  std::vector<ArrayPool> pools_;  // one for each thread, which then reads it from end to end
  std::vector<Step> steps_;
  std::vector<Block> blocks_;
};

}  // namespace quartet::detail
