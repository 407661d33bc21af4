#include "runtime/fusion/group.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "runtime/dependence/hazards.h"
#include "runtime/fusion/turns.h"
#include "runtime/simd/hash.h"

namespace quartet::detail {
namespace {

constexpr std::size_t kArenaBytes = 1024;
// A follower's counter must not overflow an int within one turn.
constexpr long kLongestStep = 1 << 16;
// No loop with fewer rows has vectors that outgrow a cache.
constexpr long kLeastStreamedRows = 1 << 16;

// Whether the loop could gain from being a group of one.
bool may_stream(const Loop& loop) {
  return loop.vectorised != nullptr && loop.rows.count >= kLeastStreamedRows && loop.product.output == 0 &&
         loop.device == nullptr;
}

// Only where the inspector must tell is a closer look worth taking.
bool may_be_false(const Loop& loop, const Hazard& hazard) {
  const auto starts_outside = [&](const Access& inspected, const Access& other) {
    return inspected.kind == Access::Kind::indirect &&
           !described_extent(loop, other).overlaps({inspected.base, inspected.base + 1});
  };
  const Access &write = loop.accesses[hazard.write], &other = loop.accesses[hazard.other];
  return starts_outside(write, other) || starts_outside(other, write);
}

class Group {
 public:
  explicit Group(const FusionLink& leader) : leader_(*leader.loop), whole_(leader_) {
    turns_.add(leader_);
    std::ranges::copy(leader_.all_accesses(), accesses_.begin());
    whole_.accesses = accesses_.data();
    partials_.assign(leader_.partials, leader_.partials + leader_.partial_count);
    for (const FusionLink* next = leader.follower;
         next != nullptr && can_follow(*next->loop) && add_accesses(*next->loop); next = next->follower)
      add_rest(*next->loop);
    whole_.partials = partials_.data();
    whole_.partial_count = static_cast<int>(partials_.size());
    whole_.body = &turns_;
    for (QuartetBodyCall* call :
         {&whole_.consecutive.in_place, &whole_.consecutive.kernel, &whole_.consecutive.check})
      if (*call != nullptr) *call = Turns::run;
    whole_.product.output = 0;
  }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  const Loop& loop() const { return whole_; }
  int followers() const { return turns_.members() - 1; }
  bool pays() const { return followers() > 0 || (may_stream(leader_) && turns_.prefetches()); }

 private:
  bool can_follow(const Loop& follower) {
    const bool has_small_step = std::labs(follower.rows.step) <= kLongestStep;
    return leader_.may_fuse && follower.may_fuse && follower.device == nullptr && has_small_step &&
           turns_.members() < Turns::kMostMembers && !follower.has_inspector() &&
           follower.rows.count == whole_.rows.count && follower.executor == whole_.executor &&
           whole_.access_count + follower.access_count <= kMaxAccesses &&
           find_hazards(follower, {.parallel = true}, &arena_).empty();
  }

  bool add_accesses(const Loop& follower) {
    const int boundary = whole_.access_count;
    for (const Access& access : follower.all_accesses())
      (accesses_[whole_.access_count++] = access).is_unaliased = true;
    Hazards hazards(&arena_);
    add_hazards_across(whole_, boundary, hazards);
    if (!std::ranges::all_of(hazards, [&](const Hazard& hazard) { return may_be_false(whole_, hazard); })) {
      whole_.access_count = boundary;
      return false;
    }
    if (!hazards.empty()) whole_.doubted_followers = leader_.access_count;
    return true;
  }

  void add_rest(const Loop& follower) {
    turns_.add(follower);
    std::ranges::copy(follower.all_partials(), std::back_inserter(partials_));
    if (whole_.executor == nullptr) return;
    for (const auto hash : {&QuartetRankFacts::scalars, &QuartetRankFacts::other_inputs})
      whole_.on_ranks.*hash =
          hash_bytes(&(follower.on_ranks.*hash), sizeof(std::uint64_t), whole_.on_ranks.*hash);
  }

  std::array<std::byte, kArenaBytes> arena_bytes_;
  std::pmr::monotonic_buffer_resource arena_{arena_bytes_.data(), kArenaBytes,
                                             std::pmr::new_delete_resource()};
  const Loop& leader_;
  Loop whole_;
  Turns turns_;
  std::array<Access, kMaxAccesses> accesses_;
  std::pmr::vector<QuartetPartial*> partials_{&arena_};
};

}  // namespace

bool run_group(const FusionLink& leader, RunRecord& record, bool (*run)(const LoopTeam&, RunRecord&)) {
  if (leader.follower == nullptr && !may_stream(*leader.loop)) return false;
  const Group group(leader);
  const bool has_run = group.pays() && run(LoopTeam(group.loop()), record);
  if (!has_run) {
    record.as_written = false;
    record.reason.clear();
  }
  record.fused = has_run && group.followers() > 0;
  if (leader.follower != nullptr && !record.fused)
    record.explain("not fused with the next loop, as their rows differ or their arrays may overlap");
  FusionLink* follower = leader.follower;
  for (int k = 0; has_run && k < group.followers(); ++k, follower = follower->follower)
    std::tie(follower->leader, follower->threads, follower->ranks) =
        std::tuple(leader.loop->site, record.threads, record.ranks);
  return has_run;
}

}  // namespace quartet::detail
