// The kernel's record of which pages were written. A page is *armed* from when the record is reset for it,
// and *clean* for as long as it is sure to hold what it held then. Any other page is *suspect*.
//
// A log may pass over two kinds of page that have no page table: those that are unmapped, and those of a span
// of kTableBytes that was dropped whole, as by MADV_DONTNEED, and so reads as zeros.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "quartet/extent.h"

namespace quartet::detail {

inline constexpr Address kTableBytes = Address{2} << 20;

// All extents are whole pages, and all lists are joined. A call that the kernel refuses leaves pages suspect.
class WriteLog {
 public:
  virtual ~WriteLog() = default;

  virtual const char* name() const = 0;
  // What find_suspects() takes for each page, in nanoseconds.
  virtual double time_per_page() const = 0;
  // What arm() costs the process however few the pages, as the bytes that could be compared in that time.
  virtual std::size_t arming_cost() const = 0;

  // Whether the program has closed its descriptors.
  virtual bool is_lost() const = 0;

  // For a whole private, anonymous mapping. False if someone else keeps a record of it, whose resets would
  // hide writes. Its pages may then be neither armed nor believed to be clean.
  virtual bool enrol(Extent mapping) = 0;
  // Returns all pages whose record may have been reset.
  virtual std::vector<Extent> arm(std::span<const Extent> pages) = 0;
  // Spares writes to these pages their faults, if it can.
  virtual void disarm(std::span<const Extent> pages) = 0;
  // Appends the suspect ones. Several threads may call it at once.
  virtual void find_suspects(Extent pages, std::vector<Extent>& suspects) const = 0;
};

// Each gives null if the kernel lacks or forbids it. A log serves only the process that opened it.
std::unique_ptr<WriteLog> open_userfault_log();
std::unique_ptr<WriteLog> open_soft_dirty_log();

}  // namespace quartet::detail
