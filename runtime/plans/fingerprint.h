#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/plans/cover.h"

namespace quartet::detail {

// A hash of each small block of a cover, which tells whether an array has changed since.
class Fingerprint {
 public:
  // `may_vanish`: parts of the array can be freed while the loop's key stays the same.
  Fingerprint(std::shared_ptr<const Cover> cover, bool may_vanish, const Team& team);

  // Compares a few blocks, spread over the array, and others at each call.
  bool sample_matches();
  // `may_be_freed`: the array is not known to be in use.
  bool matches(const Team& team, bool may_be_freed) const;

  // Stands for the contents and the place of the whole cover.
  std::uint64_t hash(std::uint64_t seed) const;

  std::size_t bytes() const { return hashes_.size() * sizeof(hashes_[0]) + cover_->bytes(); }

 private:
  std::size_t block_size(std::size_t block) const;
  std::uint32_t hash_of(std::size_t block) const;
  Team team_for_all(const Team& team) const;

  std::shared_ptr<const Cover> cover_;
  bool may_vanish_;
  std::size_t block_bytes_;
  std::vector<std::uint32_t> hashes_;
  std::size_t next_sample_ = 0;
  std::size_t sample_step_ = 1;
};

}  // namespace quartet::detail
