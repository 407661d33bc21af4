// The body of a group. Its members take *turns*: each runs a few rows, which the next then finds in cache.
#pragma once

#include <array>

#include "runtime/loop/loop.h"
#include "runtime/support/parts.h"

namespace quartet::detail {

class Turns {
 public:
  static constexpr int kMostMembers = 16;

  // It must outlive this.
  void add(const Loop& member);
  int members() const { return member_count_; }
  // Whether the members' vectors come from main memory. Short turns with prefetching then pay even for one.
  bool prefetches() const { return prefetches_; }

  // A QuartetBodyCall. The strip's results, if any, are the first member's.
  static void run(const void* self, const StripData* data);

 private:
  // A vector that the rows go through from front to back.
  struct Stream {
    Address first;
    std::size_t row_bytes;
  };
  struct Member {
    const Loop* loop;
    int streams_end;  // it is the first to use those from the previous member's end up to this
  };

  void add_stream(const Loop& member, const Access& access);
  void prefetch(int first_stream, int end_stream, Range rows) const;

  std::array<Member, kMostMembers> members_;
  std::array<Stream, kMaxAccesses> streams_;
  int member_count_ = 0, stream_count_ = 0;
  std::size_t row_bytes_ = 0;  // of all streams
  bool prefetches_ = false;
};

}  // namespace quartet::detail
