// Hints: that matrices will be reused, and that one has changed. No answer depends on them, unless a device
// writes into pinned pages.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "quartet/distribution.h"
#include "quartet/extent.h"
#include "quartet/strategy.h"

namespace quartet {

// A hold in the user's source.
struct HoldSite {
  const char* file = nullptr;
  int line = 0;
  const char* format = nullptr;       // preferred for the loops inside; null for auto
  long foreseen_runs = 0;             // 0 if unknown
  Distribution distribution = {};     // preferred too
  Target target = Target::automatic;  // likewise
};

namespace detail {

struct OpenHold;

OpenHold* open_hold(const HoldSite& site, const Extent* arrays, std::size_t count);
void close_hold(OpenHold* hold);
void announce_change(const Extent* arrays, std::size_t count);

}  // namespace detail

// Says that the matrices which this thread's foralls read will be reused while it lives, and frees their
// copies when it ends. Given arrays, it covers only the matrices that use one of them.
class Hold {
 public:
  Hold() : Hold(HoldSite{}) {}

  template <class First, class... Rest,
            class = std::enable_if_t<!std::is_same_v<First, HoldSite> && !std::is_base_of_v<Hold, First>>>
  explicit Hold(const First& first, const Rest&... rest) : Hold(HoldSite{}, first, rest...) {}

  template <class... Arrays>
  explicit Hold(const HoldSite& site, const Arrays&... arrays) : open_(open(site, arrays...)) {}

  Hold(Hold&& other) noexcept : open_(std::exchange(other.open_, nullptr)) {}
  Hold& operator=(Hold&& other) noexcept {
    detail::OpenHold* const ended = std::exchange(open_, std::exchange(other.open_, nullptr));
    if (ended != nullptr) detail::close_hold(ended);
    return *this;
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;

  ~Hold() {
    if (open_ != nullptr) detail::close_hold(open_);
  }

 private:
  template <class... Arrays>
  static detail::OpenHold* open(const HoldSite& site, const Arrays&... arrays) {
    const Extent extents[] = {quartet::extent(arrays)..., Extent()};
    return detail::open_hold(site, extents, sizeof...(arrays));
  }

  detail::OpenHold* open_;
};

// Says that the matrices which use these arrays, or all if none is named, were modified. Their next runs
// compare every byte.
template <class... Arrays>
void changed(const Arrays&... arrays) {
  const Extent extents[] = {quartet::extent(arrays)..., Extent()};
  detail::announce_change(extents, sizeof...(arrays));
}

}  // namespace quartet
