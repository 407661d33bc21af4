// Regions, in which vectors may stay spread over ranks or on a device from one forall to the next.
#pragma once

#include <cstddef>

#include "quartet/extent.h"

namespace quartet {

// A region. The translator puts one around a loop in which it sees every use of memory, and an OnHost around
// each use outside a forall. When it ends, the host has again what it had to have before.
class Resident {
 public:
  Resident();
  Resident(const Resident&) = delete;
  Resident& operator=(const Resident&) = delete;
  ~Resident();

 private:
  std::size_t outer_floor_;
};

// Until it is released or ends, what it is told of is whole on the host at every forall's boundary. Outside a
// region it does nothing.
class OnHost {
 public:
  OnHost();
  OnHost(const OnHost&) = delete;
  OnHost& operator=(const OnHost&) = delete;
  ~OnHost() { release(); }

  template <class Array>
  OnHost& reads(const Array& array) {
    return pin(quartet::extent(array), false);
  }
  // Or frees. No copy of it is then kept elsewhere.
  template <class Array>
  OnHost& writes(const Array& array) {
    return pin(quartet::extent(array), true);
  }
  void release();

 private:
  OnHost& pin(Extent bytes, bool is_written);

  std::size_t earlier_pins_;
};

}  // namespace quartet
