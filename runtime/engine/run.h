// One run of a loop, set up in the same way for every executor: its work, team and partition, what is asked
// of it, its plan, and its dependence test.
#pragma once

#include <array>
#include <memory_resource>
#include <optional>

#include "runtime/dependence/dependence_test.h"
#include "runtime/plans/check.h"
#include "runtime/plans/plan_table.h"
#include "runtime/threads/loop_team.h"

namespace quartet::detail {

class Run {
  // Enough for the tables of a run on a few threads, which then allocates nothing.
  std::array<std::byte, 4096> arena_bytes_;
  std::pmr::monotonic_buffer_resource arena_{arena_bytes_.data(), arena_bytes_.size(),
                                             std::pmr::new_delete_resource()};

 public:
  // Where its plan keeps copies.
  enum class Plans : std::uint8_t { none, on_host, on_device };

  Run(const LoopTeam& available, RunRecord& run_record, Plans plans);

  std::pmr::memory_resource* arena() { return &arena_; }
  bool is_parallel() const { return team.threads() > 1; }
  // Null unless QUARTET_CHECK is set and can be obeyed.
  const Checker* checker();

  const Loop& loop;
  RunRecord& record;
  const long work;
  const LoopTeam team;

 private:
  std::pmr::vector<long> partition_;

 public:
  const Job job;
  const Hints hints;
  const BorrowedPlan plan;
  Plan::SitePlan* const site_plan;  // null unless the plan has a fingerprint
  DependenceTest dependences;
  std::shared_ptr<const void> unkept;  // a copy or layout that serves only this run

 private:
  Plan::SitePlan* begin_plan(bool on_device);
  void bring_matrix_home(bool is_known) const;

  std::optional<Checker> checker_;
};

// Whether weighing or inspecting the rows reads it.
inline bool is_read_ahead(const Access& access) {
  return access.role != Role::none || (access.feeds_control && !access.is_in_source);
}

}  // namespace quartet::detail
