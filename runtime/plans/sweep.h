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
  static bool may_pay(const Job& job);
  // Finds the levels, and forecasts whether they pay. The hazards must all be between parts.
  static Sweep plan(const Job& job, const Hazards& hazards, const Footprint& footprint);

  Sweep() = default;
  Sweep(Levels levels, int threads, bool wants_copy, std::optional<Writers> writers)
      : levels_(std::move(levels)), threads_(threads), wants_copy_(wants_copy), writers_(writers) {}

  // If not, nothing else is valid.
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
  bool was_packed_ = false;
  std::unique_ptr<LevelCopy> copy_;
};

}  // namespace quartet::detail
