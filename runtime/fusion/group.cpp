#include "runtime/fusion/group.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "runtime/fusion/turns.h"
#include "runtime/fusion/wide.h"
#include "runtime/overlap/hazards.h"
#include "runtime/support/fatal.h"

namespace quartet::detail {
namespace {

constexpr std::size_t kArenaBytes = 1024;
// A follower's counter must not overflow an int within one turn.
constexpr long kLongestStep = 1 << 16;
// No loop with fewer rows has vectors that outgrow a cache.
constexpr long kLeastStreamedRows = 1 << 16;

// Whether the loop could gain from being a group of one.
bool may_stream(const Loop& loop) {
  return is_wide(loop) && loop.rows.count() >= kLeastStreamedRows && loop.product.output == 0 &&
         loop.meeting == nullptr && loop.device == nullptr;
}

Partial** end_of(Partial** list) {
  while (*list != nullptr) list = &(*list)->next;
  return list;
}

// Only where a walk must tell is a closer look worth taking.
bool may_be_false(const Loop& loop, const Hazard& hazard) {
  const auto starts_outside = [&](const Access& walked, const Access& other) {
    return walked.kind == Access::Kind::walked &&
           !described_extent(loop, other).overlaps({walked.base, walked.base + 1});
  };
  const Access &write = loop.accesses[hazard.write], &other = loop.accesses[hazard.other];
  return starts_outside(write, other) || starts_outside(other, write);
}

// Turns the leader's Loop into the group's, and back unless it has run.
class Group {
 public:
  explicit Group(Loop& leader) : whole_(leader), leader_(leader) {
    turns_.add(leader_);
    while (last_->follower != nullptr && can_follow(*last_->follower) && add_accesses(*last_->follower)) {
      last_ = last_->follower;
      turns_.add(*last_);
    }
  }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  ~Group() {
    if (has_run_) return;
    whole_ = leader_;
    cut_partials(leader_);
    for_each_follower([&](const Loop& follower) { cut_partials(follower); });
  }

  bool has_followers() const { return last_ != &leader_; }
  bool pays() const { return has_followers() || (may_stream(leader_) && turns_.prefetches()); }

  bool run(const Crew& crew, RunRecord& record, BackEnd run_whole) {
    whole_.body = &turns_;
    for (BodyCall* call :
         {&whole_.consecutive.in_place, &whole_.consecutive.kernel, &whole_.consecutive.check})
      if (*call != nullptr) *call = Turns::run;
    whole_.product.output = 0;
    for_each_follower([&](Loop& follower) { *end_of(&whole_.partials) = follower.partials; });
    has_run_ = run_whole(whole_, crew, record);
    for_each_follower([&](Loop& follower) { follower.is_fused = has_run_; });
    return has_run_;
  }

 private:
  template <class Visit>
  void for_each_follower(const Visit& visit) const {
    for (const Loop* member = &leader_; member != last_; member = member->follower) visit(*member->follower);
  }

  // Ends the member's list where that of a later one begins.
  void cut_partials(const Loop& member) const {
    for (Partial* partial = member.partials; partial != nullptr; partial = partial->next) {
      for_each_follower([&](const Loop& follower) {
        if (partial->next == follower.partials) partial->next = nullptr;
      });
    }
  }

  bool can_follow(const Loop& follower) {
    const bool has_small_step = std::labs(follower.rows.step()) <= kLongestStep;
    return leader_.may_fuse && follower.may_fuse && follower.device == nullptr && has_small_step &&
           turns_.members() < Turns::kMostMembers && follower.walk.object == nullptr &&
           follower.rows.count() == whole_.rows.count() && follower.back_end == whole_.back_end &&
           whole_.access_count + follower.access_count <= kMaxAccesses &&
           find_hazards(follower, {.parallel = true}, &arena_).empty();
  }

  bool add_accesses(const Loop& follower) {
    const int boundary = whole_.access_count;
    for (const Access& access : std::span(follower.accesses, follower.access_count))
      whole_.accesses[whole_.access_count++] = access.apart();
    Hazards hazards(&arena_);
    add_hazards_across(whole_, boundary, hazards);
    if (!std::ranges::all_of(hazards, [&](const Hazard& hazard) { return may_be_false(whole_, hazard); })) {
      whole_.access_count = boundary;
      return false;
    }
    if (!hazards.empty()) whole_.doubted_followers = leader_.access_count;
    return true;
  }

  Loop& whole_;
  const Loop leader_;  // as it was
  const Loop* last_ = &leader_;
  Turns turns_;
  bool has_run_ = false;
  std::array<std::byte, kArenaBytes> arena_bytes_;
  std::pmr::monotonic_buffer_resource arena_{arena_bytes_.data(), kArenaBytes,
                                             std::pmr::new_delete_resource()};
};

}  // namespace

bool run_group(Loop& leader, const Crew& crew, RunRecord& record, BackEnd run) {
  if (leader.follower == nullptr && !may_stream(leader)) return false;
  Group group(leader);
  const bool has_run = group.pays() && group.run(crew, record, run);
  if (!has_run) {
    record.as_written = false;
    record.reason.clear();
  }
  record.fused = has_run && group.has_followers();
  if (leader.follower != nullptr && !record.fused)
    record.explain("not fused with the next loop, as their rows differ or their arrays may overlap");
  return has_run;
}

void report_followers(const Loop& leader, const RunRecord& record) {
  for (Loop* follower = leader.follower; follower != nullptr && follower->is_fused;
       follower = follower->follower) {
    RunRecord own;
    own.fused = true;
    own.threads = record.threads;
    own.ranks = record.ranks;
    own.explain("fused with the loop at ", location(leader.site->file, leader.site->line),
                ", whose line has the time");
    follower->report_line = &report_run(*follower->site, own);
  }
}

}  // namespace quartet::detail
