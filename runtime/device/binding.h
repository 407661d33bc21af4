#pragma once

#include <array>
#include <memory>
#include <vector>

#include "runtime/dependence/footprint.h"
#include "runtime/device/kept.h"
#include "runtime/device/mirror.h"

namespace quartet::detail {

// Turns a loop's inputs into a kernel's words, and gives the device the memory that they point at.
class Binding {
 public:
  // `kept` is null unless a plan keeps the matrix. With `skips_entries`, what only the entry loop uses is
  // left on the host. Throws Unserved.
  Binding(const Job& job, Footprint& footprint, KeptOnDevice* kept, bool skips_entries);

  const device::Word* words() const { return words_.data(); }
  std::size_t device_bytes() const { return device_bytes_; }
  // Where the device has a byte of the matrix that a plan keeps there, or 0.
  Address locate(Address byte) const;

  // After the kernel. Outside a region it brings the results home.
  void finish();

 private:
  // What the loop touches through one input.
  struct Array {
    int input;
    Extent hull;
    Mirror* mirror = nullptr;
  };

  Address slot_of(const device::Input& input) const;
  void read_inputs();
  Address displacement(int input) const;
  Extent extent_of(int input, int access) const;
  void find_arrays(KeptOnDevice* kept, bool skips_entries);
  void find_mirrors();
  void send(const Array& array) const;
  bool fills(int access) const;
  void evict_reductions() const;
  void relocate();
  void send_tables();

  const Job& job_;
  Footprint& footprint_;
  std::span<const device::Input> inputs_;
  Placements* placements_ = device_placements();
  Account account_;

  // By input: its value on the host, what is added to that if it is a pointer, and the result.
  std::array<device::Word, device::kMaxInputs> values_, shifts_, words_;
  std::vector<Array> arrays_, kept_arrays_;
  std::vector<std::unique_ptr<Mirror>> unplaced_;  // outside a region
  std::size_t device_bytes_ = 0;
};

}  // namespace quartet::detail
