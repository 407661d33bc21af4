#pragma once

#include "runtime/dependence/touches.h"

namespace quartet::detail {

// The old contents of what a loop's rows write, from `first_row` on. All its writes must be strided. It lives
// in the scratch memory of the thread that makes it.
class UndoLog {
 public:
  UndoLog(const Loop& loop, long first_row);

  // Rows before the first are ignored.
  void save(Range rows) const;
  // Each thread that has saved must call this before any restores.
  static void flush();
  void restore(Range rows) const;

 private:
  template <class Visit>
  void for_each_piece(Range rows, const Visit& visit) const;

  const Loop& loop_;
  long first_row_;
  AccessSet logged_;
  bool streams_ = false;
  std::byte* memory_ = nullptr;
};

}  // namespace quartet::detail
