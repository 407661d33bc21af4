#include "runtime/ranks/kept_schedule.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "runtime/plans/plan_table.h"

namespace quartet::detail::ranks {
namespace {

// Beyond this many, the histories of loops that have no schedule are forgotten.
constexpr std::size_t kMostEntries = 512;

struct Table {
  std::unordered_map<Digest, KeptSchedule, Digest::Hash> entries;
  long runs = 0;
  long epoch = 1;  // rises whenever ranks may have come to differ on which matrices have changed
};

// Never destroyed, because the destructors of users' static objects may run foralls.
Table& table() {
  static auto* const instance = new Table;
  return *instance;
}

}  // namespace

KeptSchedule& KeptSchedule::of(const Loop& loop, const Hints& hints) {
  const long now = ++table().runs;
  Digest key = key_of(loop, hints);
  key.high += number_of(*loop.site);
  if (!table().entries.contains(key)) {
    for (auto& [other, kept] : table().entries) {
      if (!kept.is_confirmed() && kept.idleness_.overdue(now) > Idleness::kShortWait) kept.drop();
    }
    if (table().entries.size() >= kMostEntries)
      std::erase_if(table().entries, [](const auto& each) { return !each.second.schedule_; });
  }
  KeptSchedule& kept = table().entries[key];
  kept.idleness_.note_use(now);
  kept.history_.count_run();
  return kept;
}

bool KeptSchedule::is_confirmed() const { return confirmed_at_ == table().epoch; }

void KeptSchedule::confirm() { confirmed_at_ = table().epoch; }

bool KeptSchedule::is_wanted(bool is_foreseen) const {
  return !history_.is_resting() && (is_foreseen || history_.runs() + history_.previous_runs() > 1);
}

void KeptSchedule::keep(const Loop& loop, std::shared_ptr<Schedule> schedule, bool is_whole) {
  drop();
  schedule_ = std::move(schedule);
  const bool has_row_pointers = accesses_where(loop, is_baseless) != 0;
  const Range rows = is_whole && !has_row_pointers ? loop.all_rows() : schedule_->own_rows();
  const std::array partition = {0L, rows.size()};
  const MatrixCovers covers(Subloop(loop, rows), partition, Team(), work_of(loop, rows));
  pattern_.emplace(covers.pattern, loop.caller.team, true);
  if (schedule_->mesh) values_.emplace(covers.values, loop.caller.team, true);
  history_.note_fingerprint();

  if (has_row_pointers) {
    value_covers_ = covers.values.covers;
    value_covers_.insert(value_covers_.end(), covers.pattern.covers.begin(), covers.pattern.covers.end());
  }
  for_each_access(accesses_where(loop, in_matrix) & ~accesses_where(loop, is_baseless), [&](int id) {
    if (loop.accesses[id].role == Role::pattern) {
      pattern_hulls_.push_back(schedule_->hull(loop, id));
    } else if (schedule_->mesh) {
      value_hulls_.push_back(schedule_->hull(loop, id));
    }
  });
}

void KeptSchedule::check(const Team& team, bool is_held) {
  if (!schedule_ || Fingerprint::find_change(*pattern_, values_, team, is_held) == Change::none) return;
  history_.note_mismatch(true);
  drop();
}

void KeptSchedule::drop() {
  schedule_.reset();
  confirmed_at_ = 0;
  pattern_.reset();
  values_.reset();
  pattern_hulls_.clear();
  value_hulls_.clear();
  value_covers_.clear();
}

void KeptSchedule::note_write(Extent written) {
  const auto is_hit = [&](Extent hull) { return hull.overlaps(written); };
  for (auto& [key, kept] : table().entries) {
    if (std::ranges::any_of(kept.pattern_hulls_, is_hit)) kept.confirmed_at_ = 0;
    if (std::ranges::any_of(kept.value_hulls_, is_hit) ||
        std::ranges::any_of(kept.value_covers_, [&](const auto& cover) { return cover->overlaps(written); }))
      kept.drop();
  }
}

void KeptSchedule::distrust_all() { ++table().epoch; }

}  // namespace quartet::detail::ranks
