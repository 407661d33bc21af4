// The one record of where each vector is valid, for ranks and devices alike.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "quartet/resident.h"
#include "runtime/loop/loop.h"

namespace quartet::detail {

// What an executor knows of a stretch of memory that it keeps between foralls. Where there is none, the
// host's bytes are whole and no other copy is valid.
class Placement {
 public:
  virtual ~Placement() = default;

  // Makes the host's bytes whole, unless they are. The executor's own copy stays valid.
  virtual void bring_home() = 0;
};

// One executor's placements, on disjoint extents. They are visited in the order in which they were made,
// never by address, so that all ranks bring them home in step.
class Placements {
 public:
  // Whatever `under` has of one of these must come home before it.
  explicit Placements(Placements* under = nullptr) : under_(under) {}

  bool empty() const { return places_.empty() && memos_.empty(); }

  // The placement of that kind which covers all of `bytes`, or null.
  template <class Kind>
  Kind* find(Extent bytes) const {
    return dynamic_cast<Kind*>(covering(bytes));
  }
  // Evicts whatever overlaps `bytes` first. The result lives at least until the present forall ends, unless
  // the caller evicts it.
  template <class Kind>
  Kind& place(Extent bytes, std::unique_ptr<Kind> placement) {
    evict(bytes);
    return static_cast<Kind&>(*places_.emplace_back(bytes, std::move(placement)).placement);
  }

  template <class Kind, class Visit>
  void for_each_at(Extent bytes, const Visit& visit) const {
    for (const Place& place : places_)
      if (place.bytes.overlaps(bytes)) visit(dynamic_cast<Kind&>(*place.placement));
  }

  // The hull of `bytes` and the placements that overlap them.
  Extent widened(Extent bytes) const;

  // Both act on every placement that overlaps `bytes`. Evicting brings it home and forgets it.
  void bring_home(Extent bytes);
  void evict(Extent bytes);
  // The first for a read, and the second for a write.
  void give_host(Extent bytes, bool is_written) { is_written ? evict(bytes) : bring_home(bytes); }
  // For a loop that the host is about to run.
  void fetch_for(const Loop& loop);
  // Evicts what may be a variable, whose uses the translator does not guard.
  void evict_variables(Extent stack);

  // What `compute()` makes of these bytes. It is kept under that key for as long as a placement would be.
  template <class Compute>
  std::uint64_t remembered(Extent bytes, std::uint64_t key, const Compute& compute) {
    for (const Memo& memo : memos_)
      if (memo.key == key && memo.bytes.begin == bytes.begin && memo.bytes.end == bytes.end)
        return memo.value;
    if (memos_.size() == kMostMemos) memos_.clear();
    return memos_.emplace_back(Memo{bytes, key, compute()}).value;
  }

  // A loop writes these bytes where they are placed.
  void forget(Extent bytes) {
    std::erase_if(memos_, [&](const Memo& memo) { return memo.bytes.overlaps(bytes); });
  }

 private:
  struct Place {
    Place(Extent covered, std::unique_ptr<Placement> kept) : bytes(covered), placement(std::move(kept)) {}

    Extent bytes;
    std::unique_ptr<Placement> placement;
  };
  struct Memo {
    Extent bytes;
    std::uint64_t key, value;
  };
  static constexpr std::size_t kMostMemos = 256;

  Placement* covering(Extent bytes) const;
  void bring_home(const Place& place);
  template <class Test>
  void evict_if(const Test& test);

  Placements* under_;
  std::vector<Place> places_;
  std::vector<Memo> memos_;
};

// One thread's regions. A rank's device holds parts of that rank's memory, so an executor acts only on its
// own placements: those of the ranks come home on all of them together.
class Residency {
 public:
  // Null outside a region, where an executor must leave every vector whole on the host.
  static Residency* present();

  // Whether, since the last call, an outermost region has begun or other code has been let write an array.
  bool take_interruption() { return std::exchange(is_interrupted_, false); }

  // For a loop that the host is about to run whole.
  void fetch_for(const Loop& loop);
  // After a forall: gives the host back what it must have between foralls.
  void settle();

  Placements on_device;
  Placements on_ranks{&on_device};

 private:
  friend class quartet::Resident;
  friend class quartet::OnHost;

  struct Pin {
    Extent bytes;
    bool is_written;
  };

  void honour(const Pin& pin);

  std::vector<Pin> pins_;
  std::size_t floor_ = 0;  // pins below it were made outside the innermost region, which has its own
  int open_regions_ = 0;
  bool is_interrupted_ = false;
  Extent stack_;  // its variables die unannounced, so none stays placed
};

// Null outside a region.
inline Placements* device_placements() {
  Residency* const residency = Residency::present();
  return residency != nullptr ? &residency->on_device : nullptr;
}

}  // namespace quartet::detail
