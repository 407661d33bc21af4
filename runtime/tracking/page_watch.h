// Tells the owner of some pages which of them may have changed. Watches may share pages, and each may be used
// by one thread at a time.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "quartet/extent.h"
#include "quartet/team.h"

namespace quartet::detail {

class PageWatch {
 public:
  // `pages` is a joined list. They count as unchanged now, and are armed at once if `arms` and that is cheap.
  PageWatch(std::vector<Extent> pages, bool arms);
  PageWatch(const PageWatch&) = delete;
  PageWatch& operator=(const PageWatch&) = delete;
  ~PageWatch();

  // The pages of these watches that may have changed since the last call, as a joined list. One question to
  // the kernel serves all. Unless `trusts_pinned`, pinned pages anywhere in the process make all suspect. See
  // write_log.h for what may be passed over.
  static std::vector<Extent> take_suspects(std::span<PageWatch* const> watches, const Team& team,
                                           bool trusts_pinned);

  // For an owner that has just found its bytes in order. Arming is put off until comparing has cost as much.
  void arm_if_repaid();
  // Before the pages are rewritten: a fault costs ten times what disarming its page does.
  void disarm();

  bool is_mapped() const;

  // The rest do not depend on what was written, so choices may rest on them.
  // Why the kernel cannot vouch for most of the pages, or null.
  const char* blindness(bool trusts_pinned) const;
  bool may_be_pinned() const { return may_be_pinned_; }
  // Unless it is blind: the name of the kernel's log, and what it takes to scan a page, in nanoseconds.
  const char* source() const { return source_; }
  double time_per_page() const { return time_per_page_; }

 private:
  friend class Tracker;

  std::vector<Extent> pages_;
  std::vector<Extent> scanned_;  // the same, with small gaps filled in to save calls
  std::vector<Extent> shared_;   // those that others can change, or arm
  const char* source_ = nullptr;
  double time_per_page_ = 0;
  bool is_armed_ = false;
  std::size_t compared_bytes_ = 0, last_compared_bytes_ = 0;  // since it was armed, and at the last call
  std::size_t patience_, refused_budget_ = 0;

  // Others add to these two, under the tracker's lock.
  std::vector<Extent> owed_;  // suspects that the kernel no longer remembers
  std::atomic<bool> may_be_pinned_ = false;
};

// Makes all pages suspect once, in the watches that overlap one of these extents or may be pinned.
void suspect_watches(std::span<const Extent> extents);

// For a caller that will destroy watches under a lock of its own: see process_state().
void start_tracker();

}  // namespace quartet::detail
