// A *fingerprint* is a hash of each small block of some arrays. It tells whether they have changed, by
// comparing the blocks whose pages the kernel cannot vouch for.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/plans/cover.h"
#include "runtime/tracking/page_watch.h"

namespace quartet::detail {

// Arrays in the order in which they are to be compared.
struct CoveredArrays {
  std::vector<std::shared_ptr<const Cover>> covers;
  // Whether the loop is sure to read each, once those before it are unchanged. If not, it may be unmapped.
  bool are_read = true;
};

// What the inspector of some rows reads. The pattern includes row lists and masks, and it alone says where
// the values lie, so those may be compared only once it has matched.
struct MatrixCovers {
  MatrixCovers() = default;
  // `work` is in entries.
  MatrixCovers(const Loop& loop, Partition partition, const Team& team, long work);

  CoveredArrays pattern, values;
};

enum class Change : std::uint8_t { none, values, pattern };

class Fingerprint {
 public:
  // `lasts`: the arrays are expected to stay as they are for another run.
  Fingerprint(CoveredArrays arrays, const Team& team, bool lasts);

  // For a run that reads the arrays. `is_held`: a hold vouches that no device has written them unannounced.
  // After a change, the fingerprint of the values is of no more use, and after one of the pattern neither is.
  static Change find_change(Fingerprint& pattern, std::optional<Fingerprint>& values, const Team& team,
                            bool is_held);
  // After a match, before the arrays are next written.
  void expect_change();

  // Stands for the contents.
  std::uint64_t digest() const;
  bool is_unmapped() const { return watch_ && !watch_->is_mapped(); }

  // Why a check reads every byte of large arrays, or null; and for the report, what it relies on.
  const char* blindness(bool is_held) const { return watch_ ? watch_->blindness(is_held) : nullptr; }
  const char* tracking(bool is_held) const;
  // What it takes, in the unit of a format's forecast: nanoseconds, summed over the threads.
  double time(int threads, bool is_held) const;

  std::size_t bytes() const;

 private:
  // A byte that is not zero. One under each page table shows whether all of its pages were dropped.
  struct Witness {
    Address address;
    std::byte value;
  };

  // Blocks are numbered through all the arrays.
  Range blocks_of(std::size_t array) const { return {first_blocks_[array], first_blocks_[array + 1]}; }
  std::uint64_t hash_of(std::size_t array, long block) const;
  bool blocks_match(std::size_t array, std::span<const Range> blocks, const Team& team) const;
  bool matches(std::span<const Extent> suspects, const Team& team, bool is_held);
  void find_witnesses(const Cover& cover);
  bool pages_match(std::span<const Extent> pages, const Team& team) const;
  std::uint64_t hash_page_samples(const Team& team) const;

  CoveredArrays arrays_;
  std::vector<long> first_blocks_ = {0};
  std::vector<std::uint64_t> hashes_;
  std::vector<Witness> witnesses_;
  std::vector<Extent> pages_;
  std::optional<PageWatch> watch_;  // none for small arrays
  std::optional<std::uint64_t> page_samples_;
};

// Hashes of a few rows. They can show a change at no cost, for the forecasts, but never that there is none.
struct RowSample {
  RowSample() = default;
  explicit RowSample(const Loop& loop);

  std::uint64_t pattern = 0, values = 0;
};

}  // namespace quartet::detail
