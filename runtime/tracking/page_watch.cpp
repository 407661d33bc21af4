#include "runtime/tracking/page_watch.h"

#include <algorithm>
#include <mutex>
#include <shared_mutex>
#include <unordered_set>
#include <utility>

#include "runtime/support/extents.h"
#include "runtime/support/pages.h"
#include "runtime/support/parts.h"
#include "runtime/support/process_state.h"
#include "runtime/support/settings.h"
#include "runtime/tracking/mappings.h"
#include "runtime/tracking/write_log.h"

namespace quartet::detail {
namespace {

// Scanning a gap of this size takes less time than another call.
constexpr std::size_t kBridgedBytes = std::size_t{1} << 20;
// Scanning less than this takes about as long as waking a thread.
constexpr std::size_t kScannedBytesPerThread = std::size_t{8} << 20;
// Suspect pages are armed again once they have been compared this often. The figure doubles each time, as
// pages that keep being written are cheaper to compare than to fault.
constexpr std::size_t kFirstPatience = 4, kMostPatience = 1 << 12;
// An arming that costs no more than this, in the unit of WriteLog::arming_cost(), is not put off at first.
constexpr std::size_t kCheapArming = std::size_t{8} << 20;

}  // namespace

// The kernel keeps one record for the process, so arming a page for one watch must be made up to the others.
// Scans share the lock; all else takes it alone.
class Tracker {
 public:
  static Tracker& get() { return process_state<Tracker>(); }

  std::shared_mutex mutex;
  std::unordered_set<PageWatch*> watches;

  // Null if there is none, as in a child that has not yet opened its own.
  WriteLog* log() const { return settings().tracks_pages && has_opened_->byte != 0 ? log_.get() : nullptr; }

  WriteLog* open_log() {
    if (settings().tracks_pages && (has_opened_->byte == 0 || (log_ && log_->is_lost())) &&
        advise({has_opened_.get(), has_opened_.get() + 1}, MADV_WIPEONFORK)) {
      has_opened_->byte = 1;
      log_ = open_userfault_log();
      if (!log_) log_ = open_soft_dirty_log();
      // A new log knows nothing of what came before it.
      for (PageWatch* watch : watches) watch->owed_ = watch->pages_;
    }
    return log();
  }

  // The kernel's suspects in a joined list of pages.
  std::vector<Extent> scan(std::span<const Extent> ranges, const Team& all) const {
    const WriteLog* const source = log();
    if (source == nullptr) return {ranges.begin(), ranges.end()};
    const Team team = all.at_most(static_cast<int>(bytes_in(ranges) / kScannedBytesPerThread + 1));
    std::vector<Extent> suspects;
    std::mutex joining;
    try_each(team, team.threads(), [&](long share) {
      std::vector<Extent> found;
      for (const Extent& range : ranges) {
        const Range own = share_of(static_cast<long>(range.bytes() / page_bytes()), share, team.threads());
        source->find_suspects({range.begin + own.first * page_bytes(), range.begin + own.end * page_bytes()},
                              found);
      }
      const std::scoped_lock lock(joining);
      include(suspects, found);
    });
    return suspects;
  }

  // Finds the pages that the log cannot vouch for.
  void enrol(PageWatch& watch) const {
    std::vector<Extent> mappings = private_mappings();
    std::erase_if(mappings, [&](const Extent& each) {
      return intersection({&each, 1}, watch.pages_).empty() || !log_->enrol(each);
    });
    watch.shared_ = difference(watch.pages_, mappings);
  }

  // Does nothing unless the log's own cost is within the budget.
  bool arm(PageWatch& watch, std::size_t budget) {
    if (open_log() == nullptr || log_->arming_cost() > budget) return false;
    enrol(watch);
    const std::vector<Extent> suspects =
        difference(intersection(scan(watch.scanned_, Team()), watch.pages_), watch.shared_);
    const std::vector<Extent> lost = suspects.empty() ? suspects : log_->arm(suspects);
    // Pinning an armed page counts as writing it, so only pins that are older than this can go unseen.
    watch.may_be_pinned_ = has_pinned_pages();
    watch.owed_.clear();
    watch.is_armed_ = true;
    for (PageWatch* other : watches) {
      if (other == &watch || !hull_of(lost).overlaps(hull_of(other->pages_))) continue;
      const std::vector<Extent> common = intersection(other->pages_, lost);
      include(other->owed_, common);
      if (watch.may_be_pinned_ && !common.empty()) other->may_be_pinned_ = true;
    }
    return true;
  }

  void disarm(PageWatch& watch) const {
    if (!std::exchange(watch.is_armed_, false) || log() == nullptr) return;
    std::vector<Extent> unwanted = difference(watch.pages_, watch.shared_);
    for (const PageWatch* other : watches) {
      if (other->is_armed_ && hull_of(unwanted).overlaps(hull_of(other->pages_)))
        unwanted = difference(unwanted, other->pages_);
    }
    log_->disarm(unwanted);
  }

  void suspect(std::span<const Extent> extents) const {
    for (PageWatch* watch : watches) {
      const auto is_named = [&](const Extent& extent) { return extent.overlaps(hull_of(watch->pages_)); };
      if (watch->may_be_pinned_ || std::ranges::any_of(extents, is_named)) watch->owed_ = watch->pages_;
    }
  }

 private:
  std::unique_ptr<WriteLog> log_;
  std::unique_ptr<LonePage> has_opened_ = std::make_unique<LonePage>();  // zero again in any child
};

PageWatch::PageWatch(std::vector<Extent> pages, bool arms)
    : pages_(std::move(pages)), scanned_(pages_), patience_(kFirstPatience) {
  sort_and_join(scanned_, kBridgedBytes);
  Tracker& tracker = Tracker::get();
  const std::scoped_lock lock(tracker.mutex);
  if (const WriteLog* const log = tracker.open_log()) {
    source_ = log->name();
    time_per_page_ = log->time_per_page();
    if (!arms || !tracker.arm(*this, kCheapArming)) {
      tracker.enrol(*this);
      may_be_pinned_ = has_pinned_pages();
    }
  }
  tracker.watches.insert(this);
}

PageWatch::~PageWatch() {
  Tracker& tracker = Tracker::get();
  const std::scoped_lock lock(tracker.mutex);
  tracker.watches.erase(this);
  try {
    tracker.disarm(*this);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the pages then fault once more
  }
}

std::vector<Extent> PageWatch::take_suspects(std::span<PageWatch* const> watches, const Team& team,
                                             bool trusts_pinned) {
  std::vector<Extent> ranges, suspects;
  for (const PageWatch* watch : watches)
    ranges.insert(ranges.end(), watch->scanned_.begin(), watch->scanned_.end());
  sort_and_join(ranges, kBridgedBytes);
  Tracker& tracker = Tracker::get();
  const std::shared_lock lock(tracker.mutex);
  const std::vector<Extent> found = tracker.scan(ranges, team);
  for (PageWatch* watch : watches) {
    std::vector<Extent> own =
        trusts_pinned || !watch->may_be_pinned_ ? intersection(found, watch->pages_) : watch->pages_;
    include(own, watch->shared_);
    watch->last_compared_bytes_ = bytes_in(own) - bytes_in(watch->shared_);
    watch->compared_bytes_ += watch->last_compared_bytes_;
    include(suspects, own);
    include(suspects, watch->owed_);
    watch->owed_.clear();
  }
  return suspects;
}

void PageWatch::arm_if_repaid() {
  const std::size_t for_faults = patience_ * last_compared_bytes_;
  if (source_ == nullptr || compared_bytes_ < for_faults + std::max(kCheapArming, refused_budget_ * 2))
    return;
  Tracker& tracker = Tracker::get();
  const std::scoped_lock lock(tracker.mutex);
  refused_budget_ = compared_bytes_ - for_faults;
  if (!tracker.arm(*this, refused_budget_)) return;
  compared_bytes_ = refused_budget_ = 0;
  patience_ = std::min(2 * patience_, kMostPatience);
}

void PageWatch::disarm() {
  Tracker& tracker = Tracker::get();
  const std::scoped_lock lock(tracker.mutex);
  tracker.disarm(*this);
}

bool PageWatch::is_mapped() const {
  return std::ranges::all_of(scanned_, [&](const Extent& range) {
    return are_mapped(range) || std::ranges::all_of(intersection({&range, 1}, pages_), are_mapped);
  });
}

const char* PageWatch::blindness(bool trusts_pinned) const {
  if (!settings().tracks_pages) return "QUARTET_TRACK_PAGES is 0";
  if (source() == nullptr) return "neither userfaultfd nor soft-dirty bits are to be had";
  if (8 * bytes_in(shared_) > bytes_in(pages_))
    return "it lies in a file, or in memory that others write or watch";
  return !trusts_pinned && may_be_pinned() ? "the process has pinned pages, and no hold vouches for it"
                                           : nullptr;
}

void suspect_watches(std::span<const Extent> extents) {
  Tracker& tracker = Tracker::get();
  const std::scoped_lock lock(tracker.mutex);
  tracker.suspect(extents);
}

void start_tracker() { Tracker::get(); }

}  // namespace quartet::detail
