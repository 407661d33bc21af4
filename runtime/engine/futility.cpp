#include "runtime/engine/futility.h"

#include <algorithm>
#include <array>

#include "runtime/loop/work.h"
#include "runtime/plans/holds.h"

namespace quartet::detail {
namespace {

// Enough for the first cycle over the levels of a multigrid.
constexpr int kFreeLooks = 16;
// Each further look doubles the runs like it that are spared, up to this power of two.
constexpr int kMostDoublings = 7;
// Loops that share a slot only forget.
constexpr int kSlots = 61;

}  // namespace

Futility& Futility::of(const Site& site) {
  static constinit thread_local std::array<Futility, kSlots> slots;
  Futility& own = slots[static_cast<unsigned>(site.line) % kSlots];
  if (own.site_ != &site) own = {};
  own.site_ = &site;
  return own;
}

bool Futility::spares(const Loop& loop) {
  if (spared_work_ <= 0 || holds_have_preferences()) return false;
  spared_work_ -= estimate_work(loop);
  return spared_work_ >= 0;
}

void Futility::note(long work, bool is_futile) {
  futile_looks_ = is_futile ? std::min(futile_looks_ + 1, kFreeLooks + kMostDoublings) : 0;
  spared_work_ = futile_looks_ > kFreeLooks ? work << (futile_looks_ - kFreeLooks) : 0;
}

}  // namespace quartet::detail
