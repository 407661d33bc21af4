#include "runtime/plans/watch.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>

#include "quartet/hold.h"

namespace quartet::detail {
namespace {

constexpr std::size_t kLargestElement = 16;

constinit std::atomic<std::size_t> span_count = 0;
// Rises whenever more addresses come under watch.
constinit std::atomic<std::uint64_t> epoch = 1;

constinit std::atomic<bool> has_notice = false;

// Only the first writes, so that threads do not contend.
void give_notice() {
  if (!has_notice.load(std::memory_order_relaxed)) has_notice = true;
}

// Stretches of memory that this thread has found to hold nothing watched, which spare it the lock.
class KnownGaps {
 public:
  bool contain(Extent extent) const {
    return epoch_ == epoch.load(std::memory_order_acquire) && std::ranges::any_of(gaps_, [&](Extent gap) {
             return gap.begin <= extent.begin && extent.end <= gap.end;
           });
  }

  // The index must be locked.
  void add(Extent gap) {
    if (epoch_ != epoch) *this = KnownGaps();
    epoch_ = epoch;
    gaps_[next_++ % gaps_.size()] = gap;
  }

 private:
  std::uint64_t epoch_ = 0;
  std::size_t next_ = 0;
  std::array<Extent, 8> gaps_;
};

constinit thread_local KnownGaps known_gaps;

bool surely_unwatched(Extent extent) {
  return !anything_watched() || extent.empty() || known_gaps.contain(extent);
}

}  // namespace

class WatchIndex {
 public:
  static WatchIndex& instance() {
    static auto* const index = new WatchIndex;
    return *index;
  }

  void replace(Watch& watch, std::vector<Watch::Array> arrays) {
    const std::scoped_lock lock(mutex_);
    for_each_span(watch, [&](Extent span, const Watch::Array& /*array*/) {
      const auto found = spans_.find({span.begin, &watch});
      if (found == spans_.end()) return;
      lengths_.erase(lengths_.find(found->second.end - span.begin));
      spans_.erase(found);
    });
    watch.arrays_ = std::move(arrays);
    if (!watch.arrays_.empty()) ++epoch;
    for_each_span(watch, [&](Extent span, const Watch::Array& array) {
      lengths_.insert(span.bytes());
      spans_.insert({{span.begin, &watch}, {span.end, &array}});
    });
    span_count = spans_.size();
  }

  void mark_written(Extent written, const void* unharmed) {
    const std::scoped_lock lock(mutex_);
    for_each_match(written, [&](Watch& watch, const Watch::Array& array) {
      if (&watch != unharmed && (!array.cover || array.cover->overlaps(written))) watch.changed_ = true;
    });
  }

  // False if the name matches nothing.
  bool mark_named(Extent name) {
    const std::scoped_lock lock(mutex_);
    return for_each_match(name, [&](Watch& watch, const Watch::Array& array) {
      watch.changed_ = true;
      // Another slice of the matrix reads other parts of the named array, and shares a base. A pointer does
      // not say where its array ends, so another set of values on this pattern may lie in it too.
      const bool is_open_ended = array.role == Role::pattern || name.bytes() <= kLargestElement;
      for (const Watch::Array& shared : watch.arrays_) {
        if (shared.base == 0 || (&shared != &array && !(is_open_ended && shared.role == Role::pattern)))
          continue;
        for_each_match({shared.base, shared.base + 1},
                       [](Watch& slice, const Watch::Array& /*array*/) { slice.changed_ = true; });
      }
    });
  }

  void mark_all() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [start, span] : spans_) start.second->changed_ = true;
  }

 private:
  struct Span {
    Address end;
    const Watch::Array* array;
  };

  // An array is named by any address in its hull, and by its base. One with neither is still among "all".
  template <class Visit>
  static void for_each_span(const Watch& watch, const Visit& visit) {
    for (const Watch::Array& array : watch.arrays_) {
      const Extent base(array.base, array.base + 1);
      if (!array.hull.empty()) visit(array.hull, array);
      if (!array.hull.overlaps(base)) visit(base, array);
    }
  }

  template <class Visit>
  bool for_each_match(Extent extent, const Visit& visit) {
    if (spans_.empty()) return false;
    const std::size_t longest = *lengths_.rbegin();
    auto span = spans_.lower_bound({extent.begin - std::min(extent.begin, longest), nullptr});
    Extent gap(span == spans_.begin() ? 0 : std::prev(span)->first.first + longest, ~Address{0});
    bool matched = false;
    for (; span != spans_.end() && span->first.first < extent.end; ++span) {
      gap.begin = std::max(gap.begin, span->second.end);
      if (span->second.end <= extent.begin) continue;
      matched = true;
      visit(*span->first.second, *span->second.array);
    }
    if (span != spans_.end()) gap.end = span->first.first;
    if (!matched) known_gaps.add(gap);
    return matched;
  }

  std::mutex mutex_;
  std::multimap<std::pair<Address, Watch*>, Span> spans_;
  std::multiset<std::size_t> lengths_;  // the longest bounds how far back a search must begin
};

Watch::~Watch() { set({}); }

void Watch::set(std::vector<Array> arrays) { WatchIndex::instance().replace(*this, std::move(arrays)); }

bool anything_watched() { return span_count.load(std::memory_order_acquire) > 0; }

void note_write(Extent written, const void* unharmed) {
  if (!surely_unwatched(written)) WatchIndex::instance().mark_written(written, unharmed);
}

bool take_notice() { return has_notice && has_notice.exchange(false); }

void note_change(Extent array) {
  give_notice();
  if (!surely_unwatched(array)) WatchIndex::instance().mark_named(array);
}

void announce_change(const Extent* arrays, std::size_t count) {
  give_notice();
  if (!anything_watched()) return;
  bool all_matched = count > 0;
  for (const Extent& name : std::span(arrays, count)) {
    all_matched = all_matched && !name.empty() && WatchIndex::instance().mark_named(name);
  }
  if (!all_matched) WatchIndex::instance().mark_all();
}

}  // namespace quartet::detail
