#include "runtime/plans/history.h"

#include <algorithm>

namespace quartet::detail {
namespace {

// A matrix that has been used n times is expected to be used this many times n more. A higher figure
// inspects sooner, and loses more when the program then moves on.
constexpr long kOptimism = 2;
// From the second short life in a row on, each doubles the rest that follows, up to this many times.
constexpr int kMostShortLives = 12;
// After a rest, enough runs are expected to repay dependence levels or a mesh, which a second look may bring.
constexpr long kShortestRest = 64, kRestFactor = 8;

}  // namespace

void History::note_change() {
  resting_until_ = is_fickle() ? std::max(resting_until_ - runs_, 0L) : 0;
  previous_runs_ = std::max(runs_, 1L);
  runs_ = 0;
  fingerprinted_at_ = 1;
}

void History::note_mismatch(bool is_evident) {
  const long life = runs_ - fingerprinted_at_ + 1;
  short_lives_ = life < kRunsWorthAFingerprint ? std::min(short_lives_ + 1, kMostShortLives) : 0;
  if (!is_evident) runs_ = life;
  note_change();
  resting_until_ = short_lives_ > 1 ? kRunsWorthAFingerprint << (short_lives_ - 1) : 0;
}

void History::rest() { resting_until_ = std::max(kRestFactor * runs_, kShortestRest); }

long History::expected_runs(long foreseen) const { return runs_to_come(foreseen, kOptimism); }

long History::assured_runs(long foreseen) const { return runs_to_come(foreseen, 1); }

long History::runs_to_come(long foreseen, long optimism) const {
  if (previous_runs_ == 0) return std::max(foreseen - runs_ + 1, optimism * runs_);
  return runs_ <= previous_runs_ ? previous_runs_ - runs_ + 1 : optimism * (runs_ - previous_runs_);
}

}  // namespace quartet::detail
