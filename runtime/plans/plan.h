// A *plan* is what the process keeps for one matrix and one way of going through it.
//
//   counting --inspect--> inspected --pack--> packed
//      ^                    |     ^             |
//      +--- a new pattern --+     +- new values-+     (the copy is kept, to be refreshed)
//
// An inspected plan has a fingerprint of the pattern, and one with any copy of the values has one of those
// too. Each run begins by checking them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/dependence/dependence_test.h"
#include "runtime/plans/choice.h"
#include "runtime/plans/fingerprint.h"
#include "runtime/plans/history.h"
#include "runtime/plans/holds.h"
#include "runtime/plans/packed_product.h"
#include "runtime/plans/strategy.h"
#include "runtime/plans/sweep.h"

namespace quartet::detail {

class Colouring;
class KeptOnDevice;

class Plan {
 public:
  // What differs between the loops that share the plan.
  struct SitePlan {
    std::vector<long> partition;
    KnownDependences dependences;
    std::vector<Sweeps> sweeps;
    std::shared_ptr<Layout> layout;
    std::size_t layout_bytes = 0;
    std::optional<KeptStrategy> strategy;
    std::shared_ptr<const Colouring> colouring;
  };

  Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  // Takes up changes and counts the run. `is_untouched`: nothing has written its covers since the last call.
  void begin_run(const Job& job, const Hints& hints, bool is_untouched = false);
  // Inspects the matrix if that is due. Null unless it is inspected.
  SitePlan* for_site(const Job& job, bool on_device = false);

  LastConflict& last_conflict(Site& site);

  // Whether what the plan knows is true of the matrix, as of the last begin_run().
  bool has_fingerprint() const { return pattern_.has_value(); }
  bool has_new_pattern() const { return pattern_history_.runs() == 1; }
  // Calls `visit(cover)` for each array that begin_run() may compare.
  template <class Visit>
  void for_each_cover(const Visit& visit) const {
    for (const CoveredArrays* arrays : {&covers_.pattern, &covers_.values}) {
      for (const auto& cover : arrays->covers) visit(*cover);
    }
  }
  // Since the last change, and still expected.
  long runs_in_all() const { return history_.runs() - 1 + expected_runs(); }
  long runs_of_pattern() const {
    return pattern_history_.runs() - 1 + pattern_history_.expected_runs(hints_.foreseen_runs);
  }

  // The rest of these are for an inspected plan.
  SitePlan& of_site(Site& site);
  // Until the matrix changes.
  void keep_layout(const Job& job, std::shared_ptr<Layout> layout, std::size_t bytes);

  // Null if the run should use the user's arrays. `pinned` is a format that can serve the loop, or null for
  // auto.
  const PackedProduct* product(const Job& job, const formats::Format* pinned);
  // For any plan. False if product() is sure to give null, for a reason that is recorded.
  bool may_pack(const Job& job, const formats::Format* pinned);

  // Null, for a reason that is recorded, if the rows should run in their own order.
  const Sweep* sweep(const Job& job, const Hazards& hazards, const Footprint& footprint, bool hurried);

  // What the device keeps of the matrix. It outlives a change, which shows in the version. The first is 1.
  std::shared_ptr<KeptOnDevice>& on_device() { return on_device_; }
  long version() const { return version_; }

  // Frees all but its history and what auto has chosen.
  void release();
  bool is_empty() const { return bytes_ == 0 && !on_device_; }
  bool arrays_are_gone() const { return pattern_ && pattern_->is_unmapped(); }

 private:
  long expected_runs() const { return history_.expected_runs(hints_.foreseen_runs); }
  bool is_asked_for(const Job& job, bool on_device) const;
  bool inspection_is_due(const Job& job);
  bool levels_are_due(const Job& job, bool with_copy, double rival);
  bool awaits_level_copy(const Job& job) const;
  bool packing_is_near(const Job& job);
  bool level_copy_pays(double saving) const;
  void update_sweeps(const Job& job, const Hazards& hazards, const Footprint& footprint, bool hurried,
                     Sweeps& own);
  bool repays_checking(const Job& job) const;
  void take_up_changes(const Job& job);
  void inspect(const Job& job);
  bool fingerprint_values(const Job& job, bool is_pinned);
  void forget_pattern();
  void forget_values();
  const char* blindness() const;
  double check_time(const Job& job) const;
  double net_saving(const Job& job) const;
  bool copy_pays(const Job& job) const;
  void update_copy(const Job& job, const formats::Format* pinned);
  void describe(RunRecord& record) const;
  void book_bytes();

  Hints hints_;  // of the present run
  History history_, pattern_history_;
  RowSample sample_;
  // What has been learnt of the pattern with no fingerprint. It may be out of date, and only says when to
  // look closer.
  struct {
    std::optional<bool> is_one_chain;
    std::optional<double> runs_worth_packing;
  } glance_;
  std::size_t bytes_ = 0;

  MatrixCovers covers_;
  std::optional<Fingerprint> pattern_, values_;
  long version_ = 0;
  bool was_asked_for_ = false;
  bool awaits_lasting_values_ = false;  // it rests only because they changed too often
  // What the last fingerprints were like.
  std::uint64_t pattern_digest_ = 0;
  double values_check_time_ = 0;
  const char* blindness_ = nullptr;

  std::map<std::uint64_t, SitePlan> sites_;          // by their numbers; true of the last pattern
  std::map<std::uint64_t, LastConflict> conflicts_;  // likewise numbered

  std::uint64_t view_hash_ = 0;
  std::optional<Span> borrowed_columns_;  // true of the last pattern
  bool choice_is_current_ = false;
  std::optional<Choice> choice_;
  const char* obstacle_ = nullptr;  // to packing, until the next change
  std::unique_ptr<PackedProduct> product_;
  bool product_is_current_ = false;

  std::shared_ptr<KeptOnDevice> on_device_;
  bool is_on_device_ = false;
};

// Packs a copy that no plan keeps, for a pinned format. Null if that fails, for a reason that is recorded.
std::unique_ptr<PackedProduct> pack_for_one_run(const Job& job, const formats::Format& format);

}  // namespace quartet::detail
