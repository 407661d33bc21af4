// The exact bytes of an array that a loop reads: its *cover*. What lies between them, such as rows that the
// loop skips or the other members of a struct, is free to change.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/dependence/touches.h"

namespace quartet::detail {

class Cover {
 public:
  // The extent must lie beyond all those added before.
  void append(Extent extent);

  // In this class an *offset* counts covered bytes, from the lowest address up.
  std::size_t size() const { return size_; }
  Extent hull() const;
  // Of the first covered byte at or beyond the address.
  std::size_t offset_of(Address address) const;
  bool overlaps(Extent extent) const { return offset_of(extent.begin) < offset_of(extent.end); }
  // Appends those that hold a covered byte.
  void list_pages(std::vector<Extent>& pages) const;

  // The contiguous ones that start at the offset.
  Extent piece_from(std::size_t offset) const;
  // The covered bytes from `offset` on: in place if they are contiguous, else copied into `buffer`.
  const void* read(std::size_t offset, std::size_t bytes, std::byte* buffer) const;

  std::size_t bytes() const { return runs_.capacity() * sizeof(Run); }

 private:
  // `count` pieces of `width` bytes, each `stride` bytes after the one before.
  struct Run {
    Address begin;
    std::size_t width, stride, count;
    std::size_t offset;

    Address end() const { return begin + (count - 1) * stride + width; }
  };

  std::vector<Run> runs_;
  std::size_t size_ = 0;
};

// The cover of each wanted access, by its number. `work` is in entries.
std::vector<Cover> find_covers(const Loop& loop, AccessSet wanted, Partition partition, const Team& team,
                               long work);

}  // namespace quartet::detail
