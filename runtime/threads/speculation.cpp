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
        ruler_(loop, accesses_of(hazards) & ~source_) {}

  bool before_kernel(Range strip) {
    ruler_.measure(strip, read_.data());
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
  Ruler ruler_;
  std::array<Extent, kMaxAccesses> read_;
  const Hazard* conflict_ = nullptr;
};

}  // namespace

bool can_speculate(const Loop& loop, const Hazards& hazards) {
  const auto cannot_be_undone = [](const Access& access) {
    return access.use == Use::scatter || (access.use == Use::write && (access.kind != Access::Kind::strided ||
                                                                       !access.is(Access::kEveryRow)));
  };
  const auto is_walked_read = [&](const Hazard& hazard) {
    const Access& other = loop.accesses[hazard.other];
    return other.use == Use::read && is_walked(loop, other) && !is_walked(loop, loop.accesses[hazard.write]);
  };
  return !loop.has_opaque_calls && accesses_where(loop, cannot_be_undone) == 0 &&
         std::ranges::all_of(hazards, is_walked_read) && walk_is_safe(loop);
}

Speculation speculate(const Crew& crew, Cuts cuts, const Hazards& hazards, const InPlaceStrips& strips,
                      Hazard& culprit) {
  const Loop& loop = crew.loop();
  const int parts = part_count(cuts);
  std::pmr::memory_resource* const memory = hazards.get_allocator().resource();
  // What the first part has done stands, if the body is then free to run the other rows in order.
  const bool can_finish = find_hazards(loop, {}, memory).empty();
  const int first_logged = can_finish ? 1 : 0;
  const UndoLog log(loop, cuts[first_logged]);
  std::pmr::vector<Progress> progress(parts, memory);

  crew.reset_partials(0, parts);
  crew.run([&](const Crew::Worker& worker) {
    worker.for_own_parts(parts, [&](int part) {
      Gate gate(loop, hazards, strips.has_kernel(), log);
      progress[part].reached = strips.run(worker, part, rows_of(cuts, part), gate);
      progress[part].conflict = gate.conflict();
    });
    UndoLog::flush();
  });
  const auto stopped =
      std::ranges::find_if(progress, [](const Progress& own) { return own.conflict != nullptr; });
  if (stopped == progress.end()) return Speculation::held;

  culprit = *stopped->conflict;
  for (int part = first_logged; part < parts; ++part) log.restore({cuts[part], progress[part].reached});
  if (!can_finish) return Speculation::undone;
  crew.reset_partials(1, parts);
  crew.at_most(1).run(
      [&](const Crew::Worker& worker) { worker.run_rows(0, {progress[0].reached, cuts.back()}); });
  return Speculation::finished;
}

}  // namespace quartet::detail
