// The process-wide index from addresses to the plans that depend on them. All of it is thread-safe.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "runtime/plans/cover.h"

namespace quartet::detail {

// One plan's entry in the index.
class Watch {
 public:
  struct Array {
    Role role;
    Address base;
    Extent hull;
    std::shared_ptr<const Cover> cover;  // null until the plan is inspected
  };

  Watch() = default;
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  void set(std::vector<Array> arrays);

  bool changed() const { return changed_.load(std::memory_order_acquire); }
  // Also clears the mark.
  bool take_change() { return changed() && changed_.exchange(false); }

 private:
  friend class WatchIndex;

  std::vector<Array> arrays_;
  std::atomic<bool> changed_ = false;
};

// Whether any plan exists, so that writes need to be noted.
bool anything_watched();

// Whether a change was announced since the last call, be it of something watched or not.
bool take_notice();

// A forall wrote somewhere in this extent. `unharmed` is a Watch that the overlap test has cleared, or null.
void note_write(Extent written, const void* unharmed);

}  // namespace quartet::detail
