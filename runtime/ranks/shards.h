// A stretch of memory of which each rank may have only some parts up to date.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/ranks/account.h"
#include "runtime/ranks/transfer.h"

namespace quartet::detail::ranks {

class Shards {
 public:
  explicit Shards(Extent bytes) : bytes_(bytes) {}

  Extent bytes() const { return bytes_; }
  const Ownership& owners() const { return owners_; }
  bool is_whole() const { return owners_.empty(); }
  // Unless it is known to hold floating-point numbers, it may hold indices.
  bool is_floating() const { return is_floating_; }
  // As for Transfer::start().
  std::size_t grain() const { return grain_; }
  // Names its contents in the same way on all ranks.
  long last_write() const { return last_write_; }

  // Each rank has written its extent, or with a grain some elements of it. What making it whole costs is
  // booked on the present account.
  void give(RankExtents written, bool is_floating, std::size_t grain = 0);
  // Brings each rank its extents.
  void fetch(std::span<const Runs> needs);
  // Each rank gets the present values of the extent that it is about to write; and then owns it.
  void acquire(RankExtents extents);
  void take_over(RankExtents extents, bool is_floating, std::size_t grain);
  // Brings each rank all of it. The bytes may have been moved by `distance` for the purpose.
  void make_whole(Address distance = 0);
  // Takes the owners of others that are as large.
  void copy_owners(const Shards& other);

  // True the first time that it is asked about this key since the last write. It spares fetching twice.
  bool is_due(std::uint64_t key);

  // If it holds an array of a quartet::Matrix as that was dealt out.
  struct Dealt {
    std::vector<long> row_partition;  // the first row of each rank; otherwise empty
    bool are_offsets = false;
  };
  Dealt dealt;

 private:
  static inline long writes_ = 0;

  Extent bytes_;
  Ownership owners_;
  bool is_floating_ = true;
  std::size_t grain_ = 0;
  long last_write_ = 0;
  std::vector<std::uint64_t> delivered_;
  Account* account_ = nullptr;
};

}  // namespace quartet::detail::ranks
