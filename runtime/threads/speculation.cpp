#include "runtime/threads/speculation.h"

#include "runtime/threads/undo_log.h"

namespace quartet::detail {
namespace {

struct Progress {
  long reached = 0;
  const Hazard* conflict = nullptr;
};

// Admits one part's strips for as long as all that they read lies outside all that the loop writes.
class Gate {
 public:
  Gate(const Loop& loop, const Hazards& hazards, bool has_kernel, const UndoLog& log)
      : loop_(loop),
        hazards_(hazards),
        log_(log),
        source_(has_kernel ? source_accesses(loop) : 0),
        finder_(loop, accesses_of(hazards) & ~source_) {}

  bool before_kernel(Range strip) {
    finder_.measure(strip, read_.data());
    return source_ == 0 || is_clear();
  }

  bool before_body(Range strip, Span columns_read) {
    for_each_access(source_, [&](int access) { read_[access].add(source_extent(loop_, columns_read)); });
    if (!is_clear()) return false;
    log_.save(strip);
    return true;
  }

  const Hazard* conflict() const { return conflict_; }

 private:
  bool is_clear() {
    for (const Hazard& hazard : hazards_) {
      if (read_[hazard.other].overlaps(described_extent(loop_, loop_.accesses[hazard.write])))
        conflict_ = &hazard;
    }
    return conflict_ == nullptr;
  }

  const Loop& loop_;
  const Hazards& hazards_;
  const UndoLog& log_;
  AccessSet source_;  // whose hulls the kernel finds
  HullFinder finder_;
  std::array<Extent, kMaxAccesses> read_;
  const Hazard* conflict_ = nullptr;
};

}  // namespace

bool can_speculate(const Loop& loop, bool has_kernel, std::pmr::memory_resource* memory) {
  const Hazards hazards = find_hazards(loop, {.parallel = true, .reads_ahead = has_kernel}, memory);
  const auto cannot_be_undone = [](const Access& access) {
    return access.use == Use::scatter ||
           (access.use == Use::write && (access.kind != Access::Kind::strided || !access.is_in_every_row));
  };
  const auto is_inspected_read = [&](const Hazard& hazard) {
    const Access& other = loop.accesses[hazard.other];
    return other.use == Use::read && needs_inspector(loop, other) &&
           !needs_inspector(loop, loop.accesses[hazard.write]);
  };
  return !hazards.empty() && !loop.has_opaque_calls && accesses_where(loop, cannot_be_undone) == 0 &&
         std::ranges::all_of(hazards, is_inspected_read) && can_inspect(loop);
}

Speculation speculate(const LoopTeam& team, Partition partition, const InPlaceStrips& strips,
                      std::pmr::memory_resource* memory) {
  const Loop& loop = team.loop();
  const int parts = part_count(partition);
  const Hazards hazards = find_hazards(loop, {.parallel = true, .reads_ahead = strips.has_kernel()}, memory);
  // What the first part has done stands, if the body is then free to run the other rows in order.
  const bool can_finish = find_hazards(loop, {}, memory).empty();
  const int first_logged = can_finish ? 1 : 0;
  const UndoLog log(loop, partition[first_logged]);
  std::pmr::vector<Progress> progress(parts, memory);

  team.reset_partials(0, parts);
  team.run_body([&](const LoopTeam::Worker& worker) {
    worker.for_own_parts(parts, [&](int part) {
      Gate gate(loop, hazards, strips.has_kernel(), log);
      progress[part].reached = strips.run(worker, part, rows_of(partition, part), gate);
      progress[part].conflict = gate.conflict();
    });
    UndoLog::flush();
  });
  const auto stopped =
      std::ranges::find_if(progress, [](const Progress& own) { return own.conflict != nullptr; });
  if (stopped == progress.end()) return {std::nullopt, true};

  for (int part = first_logged; part < parts; ++part) log.restore({partition[part], progress[part].reached});
  if (can_finish) {
    team.reset_partials(1, parts);
    team.run_in_order(progress[0].reached);
  }
  return {*stopped->conflict, can_finish};
}

}  // namespace quartet::detail
