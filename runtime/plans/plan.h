// A *plan* is what a hold keeps for one matrix and one way of walking it.
//
//   counting --inspect--> inspected --pack--> packed
//      ^                      |                  |
//      +------- a change -----+------------------+     (the copy is kept, to be refreshed)
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "quartet/hold.h"
#include "runtime/overlap/footprint.h"
#include "runtime/plans/choice.h"
#include "runtime/plans/fingerprint.h"
#include "runtime/plans/packed_product.h"
#include "runtime/plans/sweep.h"
#include "runtime/plans/watch.h"

namespace quartet::detail {

class KeptOnDevice;
class KeptOnRanks;
class Layout;

// What the holds around a loop, its clauses and the environment ask of it.
struct Wishes {
  const char* format = nullptr;  // null for auto
  long foreseen_runs = 0;
  Distribution distribution;  // that a hold prefers
  bool on_device = false;
};

// The bytes that one thread's plans take up.
using Ledger = std::atomic<std::size_t>;

class Plan {
 public:
  // What differs between the loops that share the plan.
  struct SiteMemory {
    OverlapMemory overlap;
    std::vector<std::pair<Digest, Sweep>> sweeps;  // by their aliasing
    std::shared_ptr<Layout> layout;
    std::size_t layout_bytes = 0;
  };

  Plan(const Loop& loop, const HoldSite& hold, Ledger& ledger);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  // Counts the run, takes up changes, checks the promise, and inspects the matrix when that is due.
  void begin_run(const Job& job, const Wishes& wishes);

  // Whether what the plan knows is true of the matrix now.
  bool is_current() const { return inspected_ && !watch_.changed(); }
  const Watch& watch() const { return watch_; }
  // Null unless the plan is current.
  SiteMemory* memory_of(const Site& site);
  // Until the matrix changes.
  void keep_layout(const Site& site, std::shared_ptr<Layout> layout, std::size_t bytes);
  std::size_t bytes_left() const;
  // Since the last change, and still expected.
  long runs_in_all() const { return runs_ - 1 + expected_runs(); }

  // Null if the run should use the user's arrays. `pinned` is a format that can serve the loop, or null for
  // auto.
  const PackedProduct* product(const Job& job, const formats::Format* pinned);
  // False if product() is sure to give null, for a reason that is recorded.
  bool may_pack(const Job& job, const formats::Format* pinned) const;

  // For a current plan. Null, for a reason that is recorded, if the rows should run in their own order.
  const Sweep* sweep(const Job& job, const Hazards& hazards, const Footprint& footprint, bool hurried);

  // What the device keeps of the matrix. It outlives a change, which shows in the number of inspections.
  std::shared_ptr<KeptOnDevice>& on_device() { return on_device_; }
  long inspections() const { return inspections_; }

  // The plan of a loop that ranks split never runs. It keeps their schedules, and they set its watch.
  std::shared_ptr<KeptOnRanks>& on_ranks() { return on_ranks_; }
  Watch& watch() { return watch_; }

  // Stops the program if the matrix was changed without notice.
  void verify_at_end() const;

 private:
  struct Array {
    std::string name;
    Role role;
    Fingerprint fingerprint;
  };

  long expected_runs() const;
  bool inspection_is_due(const Wishes& wishes) const;
  void inspect(const Job& job);
  void watch_arrays(const Loop& loop, const std::vector<std::shared_ptr<const Cover>>& covers);
  void forget_sites_unless_pattern_is_same();
  void forget(long runs_before);
  bool selection_matches(const Team& team) const;
  void verify_sample(const Team& team);
  [[noreturn]] void report_broken_promise(const Array& array) const;
  bool copy_pays() const;
  void update_copy(const Job& job, const formats::Format* pinned);
  bool fits_budget(std::size_t more_bytes) const;
  void update_ledger();

  HoldSite hold_;
  std::string loop_location_;
  Team team_;  // for the check at the end of the hold
  Ledger& ledger_;
  std::size_t bytes_ = 0;
  Watch watch_;

  long runs_ = 0;           // since the last change
  long previous_runs_ = 0;  // between the last two changes; 0 if there has been none
  long foreseen_runs_ = 0;
  long pattern_runs_ = 0;  // since the pattern was last seen to differ
  long runs_at_inspection_ = 0;
  int fickle_selections_ = 0;  // in a row, that changed soon after they were inspected
  long runs_to_sit_out_ = 0;

  bool inspected_ = false;
  std::vector<Array> arrays_;
  std::map<const Site*, SiteMemory> sites_;
  std::uint64_t sites_pattern_ = 0;  // the fingerprints of the pattern that they describe

  std::uint64_t pattern_hash_ = 0;
  std::optional<Span> borrowed_columns_;  // while those fingerprints stay the same
  bool pattern_is_current_ = false;
  std::optional<Choice> choice_;
  std::string obstacle_;  // to packing, until the next change
  std::unique_ptr<PackedProduct> product_;
  bool product_is_current_ = false;

  std::shared_ptr<KeptOnDevice> on_device_;
  long inspections_ = 0;
  std::shared_ptr<KeptOnRanks> on_ranks_;
};

// Packs a copy that no plan keeps, for a pinned format. Null if that fails, for a reason that is recorded.
std::unique_ptr<PackedProduct> pack_for_one_run(const Job& job, const formats::Format& format);

}  // namespace quartet::detail
