// What a plan keeps for a loop whose rows depend on earlier rows.
#pragma once

#include <memory>
#include <optional>

#include "runtime/plans/job.h"
#include "runtime/plans/level_copy.h"

namespace quartet::detail {

class Sweep {
 public:
  // The same for runs whose arrays alias alike, and which therefore have the same dependences.
  static Digest aliasing_of(const Loop& loop, const Hazards& hazards);

  // False if no levels could.
  static bool may_pay(const Job& job, bool with_copy);
  // What share() may be, for all that is known without the levels.
  static double likely_share(const Job& job, bool with_copy, bool is_one_chain);
  // In runs as written.
  static double cost_of_levels(const Job& job);
  // Finds the levels, and forecasts whether they pay, as a copy that is asked for always does. The hazards
  // must all be between parts.
  static Sweep plan(const Job& job, const Hazards& hazards, const Footprint& footprint, bool with_copy,
                    bool is_asked_for);

  Sweep() = default;
  Sweep(Levels levels, int threads, bool wants_copy, std::optional<Writers> writers, double share)
      : levels_(std::move(levels)),
        threads_(threads),
        wants_copy_(wants_copy),
        writers_(writers),
        share_(share) {}

  // The forecast for a run, as a share of the time as written.
  double share() const { return pays() ? share_ : 1; }
  // If not, nothing below is valid.
  bool pays() const { return levels_.has_value(); }
  const Levels& levels() const { return *levels_; }
  int threads() const { return threads_; }

  // Null if the body runs its own entry loops, or until pack().
  const LevelCopy* copy() const { return copy_.get(); }
  bool needs_packing() const { return pays() && wants_copy_ && !copy_; }
  void pack(const Job& job);
  // After the values have changed.
  void drop_copy() { copy_.reset(); }

  std::size_t bytes() const { return (levels_ ? levels_->bytes() : 0) + (copy_ ? copy_->bytes() : 0); }

 private:
  std::optional<Levels> levels_;
  int threads_ = 1;
  bool wants_copy_ = false;
  std::optional<Writers> writers_;  // if the copy is split
  double share_ = 1;
  bool was_packed_ = false;
  std::unique_ptr<LevelCopy> copy_;
};

// Those that have been sought, for the runs of a loop whose arrays alias in one way.
struct Sweeps {
  // Null if the rows should run in their own order.
  const Sweep* best() const {
    if (with_copy && with_copy->copy() != nullptr) return &*with_copy;
    return in_place && in_place->pays() ? &*in_place : nullptr;
  }
  // Now, or once it is packed.
  bool may_serve() const { return (in_place && in_place->pays()) || (with_copy && with_copy->pays()); }
  std::size_t bytes() const {
    return (in_place ? in_place->bytes() : 0) + (with_copy ? with_copy->bytes() : 0);
  }

  Digest aliasing;
  std::optional<Sweep> in_place = {}, with_copy = {};
};

}  // namespace quartet::detail
