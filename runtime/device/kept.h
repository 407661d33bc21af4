// What a plan keeps of a matrix on the device: a packed copy, and those of the user's arrays that a body
// reads.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "runtime/device/device.h"
#include "runtime/formats/flat_copy.h"
#include "runtime/plans/job.h"

namespace quartet::detail {

// An array on the device that knows the hash of each of its pages, so that an update sends only those that
// differ.
class KeptArray {
 public:
  void update(std::span<const std::byte> bytes, const Job& job);
  const DeviceMemory& memory() const { return memory_; }

 private:
  DeviceMemory memory_;
  std::vector<std::uint64_t> hashes_;
};

// A packed copy, whose arrays are on the device too.
class DeviceCopy {
 public:
  // Packs the loop's matrix in the format asked for, or else in the one that suits a device. If the pattern
  // is the one that was packed before, the copy takes new values where it can. Returns why it cannot be
  // packed, or null.
  const char* update(const Job& job, const formats::Format* asked);

  const formats::Format& format() const { return *format_; }
  const formats::FlatCopy& flat() const { return *flat_; }
  long rows() const { return packed_->strip_rows().back(); }
  std::size_t bytes() const;

 private:
  const formats::Format* format_ = nullptr;
  std::uint64_t pattern_hash_ = 0;
  std::unique_ptr<formats::Packed> packed_;
  std::optional<formats::FlatCopy> flat_;
  std::vector<KeptArray> arrays_;
  DeviceMemory sums_, sources_;
};

class KeptOnDevice {
 public:
  // What was sent of another version of the matrix is then out of date.
  void begin_run(long version);

  // Null, with the reason in obstacle(), if the matrix cannot be packed. Both throw Unserved.
  const DeviceCopy* copy(const Job& job, const formats::Format* asked);
  const DeviceMemory& array(Extent bytes, const Job& job);

  bool has_current_copy() const { return packed_at_ == version_; }
  const char* obstacle() const { return obstacle_; }

  // Frees everything. Until the matrix changes, begin_run() throws `failure` instead of trying again.
  void give_up(const Unserved& failure);

 private:
  struct Array {
    KeptArray copy;
    long sent_at = -1;
  };

  long version_ = 0, packed_at_ = -1;
  DeviceCopy copy_;
  const char* obstacle_ = nullptr;
  std::map<std::pair<Address, Address>, Array> arrays_;
  std::optional<Unserved> failure_;
};

}  // namespace quartet::detail
