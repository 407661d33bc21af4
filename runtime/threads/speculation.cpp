#include "runtime/threads/speculation.h"

#include <cstring>

namespace quartet::detail {
namespace {

// The old contents of what the rows from `first_row` on write.
class UndoLog {
 public:
  UndoLog(const Loop& loop, long first_row)
      : loop_(loop),
        first_row_(first_row),
        logged_(accesses_where(loop, [](const Access& access) { return access.use == Use::write; })) {
    std::size_t row_bytes = 0;
    for_each_access(logged_, [&](int access) { row_bytes += loop.accesses[access].width; });
    memory_ = scratch_memory(row_bytes * (loop.rows.count() - first_row));
  }

  void save(Range rows) const {
    for_each_piece(rows, [](void* user, void* saved, std::size_t bytes) { std::memcpy(saved, user, bytes); });
  }

  void restore(Range rows) const {
    for_each_piece(rows, [](void* user, void* saved, std::size_t bytes) { std::memcpy(user, saved, bytes); });
  }

 private:
  template <class Visit>
  void for_each_piece(Range rows, const Visit& visit) const {
    if (rows.first < first_row_ || rows.size() == 0) return;
    std::byte* section = memory_;
    for_each_access(logged_, [&](int id) {
      const Access& access = loop_.accesses[id];
      if (access.width == 0) return;
      const auto stride = static_cast<Address>(stride_of(loop_, access));
      const long rows_per_piece = stride == access.width ? rows.size() : 1;
      for (long row = rows.first; row < rows.end; row += rows_per_piece) {
        visit(pointer_to<void>(access.base + row * stride), section + (row - first_row_) * access.width,
              rows_per_piece * access.width);
      }
      section += (loop_.rows.count() - first_row_) * access.width;
    });
  }

  const Loop& loop_;
  long first_row_;
  AccessSet logged_;
  std::byte* memory_ = nullptr;
};

struct Progress {
  long reached = 0;
  const Hazard* conflict = nullptr;
};

Progress run_part(const Crew::Worker& worker, int part, Range rows, const Loop& loop, const Hazards& hazards,
                  const InPlaceStrips& strips, const UndoLog& log) {
  const Ruler ruler(loop, accesses_of(hazards));
  std::array<Extent, kMaxAccesses> read;
  Progress progress;
  progress.reached = strips.run(worker, part, rows, [&](Range strip) {
    ruler.measure(strip, read.data());
    for (const Hazard& hazard : hazards) {
      if (!read[hazard.other].overlaps(described_extent(loop, loop.accesses[hazard.write]))) continue;
      progress.conflict = &hazard;
      return false;
    }
    log.save(strip);
    return true;
  });
  return progress;
}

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
      progress[part] = run_part(worker, part, rows_of(cuts, part), loop, hazards, strips, log);
    });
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
