// The promise that matrices stay as they are, and the ways of saying that one has not.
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
void close_hold(OpenHold* hold, bool verifies);
void expect_writes(OpenHold* hold, const Extent* arrays, std::size_t count);
// A name that matches no plan means all of them.
void announce_change(const Extent* arrays, std::size_t count);
// Here it means none.
void note_change(Extent array);

}  // namespace detail

// While it lives, the matrices that this thread's foralls read stay allocated and unchanged, unless changed()
// says otherwise. Given arrays, it covers only the matrices that use one of them. As a member of a class,
// declare it after the arrays, so that it ends before they do.
class Hold {
 public:
  Hold() : Hold(HoldSite{}) {}

  template <class First, class... Rest,
            class = std::enable_if_t<!std::is_same_v<First, HoldSite> && !std::is_base_of_v<Hold, First>>>
  explicit Hold(const First& first, const Rest&... rest) : Hold(HoldSite{}, first, rest...) {}

  template <class... Arrays>
  explicit Hold(const HoldSite& site, const Arrays&... arrays) : open_(open(site, arrays...)) {}

  Hold(Hold&& other) noexcept : open_(std::exchange(other.open_, nullptr)) {}
  // The members before a hold are assigned before it, so its matrices may be gone and are not checked.
  Hold& operator=(Hold&& other) noexcept {
    detail::OpenHold* const ended = std::exchange(open_, std::exchange(other.open_, nullptr));
    if (ended != nullptr) detail::close_hold(ended, false);
    return *this;
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;

  ~Hold() {
    if (open_ != nullptr) detail::close_hold(open_, true);
  }

  // For an automatic hold whose loop writes these extents: a matrix that overlaps one changes between any two
  // runs.
  template <class... Arrays>
  void unless_written(const Arrays&... arrays) {
    const Extent extents[] = {quartet::extent(arrays)...};
    detail::expect_writes(open_, extents, sizeof...(arrays));
  }

 private:
  template <class... Arrays>
  static detail::OpenHold* open(const HoldSite& site, const Arrays&... arrays) {
    const Extent extents[] = {quartet::extent(arrays)..., Extent()};
    return detail::open_hold(site, extents, sizeof...(arrays));
  }

  detail::OpenHold* open_;
};

// Says that the held matrices which use these arrays, or all if none is named, were modified, resized or
// freed.
template <class... Arrays>
void changed(const Arrays&... arrays) {
  const Extent extents[] = {quartet::extent(arrays)..., Extent()};
  detail::announce_change(extents, sizeof...(arrays));
}

// Inserted by the translator around a statement that writes to these extents.
template <std::size_t kCount>
class Change {
 public:
  template <class... Arrays>
  explicit Change(const Arrays&... arrays) : extents_{quartet::extent(arrays)...} {
    again();
  }
  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;
  ~Change() { again(); }

  void again() const {
    for (const Extent& written : extents_) detail::note_change(written);
  }

 private:
  Extent extents_[kCount];
};

template <class... Arrays>
Change(const Arrays&...) -> Change<sizeof...(Arrays)>;

}  // namespace quartet
