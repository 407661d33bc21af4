// What a plan keeps of a matrix on the device: its slices, and those of the user's arrays that a body reads.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "runtime/device/device.h"
#include "runtime/device/slicing.h"
#include "runtime/plans/job.h"

namespace quartet::detail {

// An array on the device that knows the hash of each of its blocks, so that an update sends only those that
// differ.
class KeptArray {
 public:
  void update(std::span<const std::byte> bytes, const Job& job);
  const DeviceMemory& memory() const { return memory_; }

 private:
  DeviceMemory memory_;
  std::vector<std::uint64_t> hashes_;
};

class SlicedCopy {
 public:
  // Packs the loop's matrix. If the pattern is the one that was packed before, only the values are laid anew.
  // Returns why it cannot be packed, or null.
  const char* update(const Job& job);

  const device::SlicedMatrix& matrix() const { return matrix_; }
  long rows() const { return rows_; }
  long row_slices() const { return static_cast<long>(slicing_.slices.size() - slicing_.pieces); }
  long pieces() const { return static_cast<long>(slicing_.pieces); }
  std::size_t bytes() const;

 private:
  std::optional<std::uint64_t> pattern_hash_;
  device::Slicing slicing_;
  long rows_ = 0;
  KeptArray slices_, columns_, diagonals_, values_, scalars_, table_;
  DeviceMemory piece_sums_;
  device::SlicedMatrix matrix_ = {};
};

class KeptOnDevice {
 public:
  // What was sent of another version of the matrix is then out of date.
  void begin_run(long version);

  // Null, with the reason in obstacle(), if the matrix cannot be packed. Both throw Unserved.
  const SlicedCopy* slices(const Job& job);
  const DeviceMemory& array(Extent bytes, const Job& job);

  bool has_current_slices() const { return sliced_at_ == version_; }
  const char* obstacle() const { return obstacle_; }

  // Frees everything. Until the matrix changes, begin_run() throws `failure` instead of trying again.
  void give_up(const Unserved& failure);

 private:
  struct Array {
    KeptArray copy;
    long sent_at = -1;
  };

  long version_ = 0, sliced_at_ = -1;
  SlicedCopy slices_;
  const char* obstacle_ = nullptr;
  std::map<std::pair<Address, Address>, Array> arrays_;
  std::optional<Unserved> failure_;
};

}  // namespace quartet::detail
