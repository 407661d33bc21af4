// The entry points of quartet/loop.h that frame a run.
#include "quartet/loop.h"

#include <new>

#include "quartet/generated.h"
#include "runtime/engine/meeting.h"
#include "runtime/engine/original.h"
#include "runtime/engine/run.h"
#include "runtime/fusion/group.h"
#include "runtime/fusion/postponed.h"
#include "runtime/fusion/wide.h"
#include "runtime/residency/residency.h"
#include "runtime/threads/caller.h"

namespace quartet::detail {
namespace {

bool has_unshareable_partial(const Loop& loop) {
  for (const Partial* partial = loop.partials; partial != nullptr; partial = partial->next) {
    if (partial->kind == Partial::Kind::scatter || partial->kind == Partial::Kind::last) return true;
  }
  return false;
}

// A loop that runs as written may touch more than its description says.
void bring_everything_home() { OnHost().writes(kAnywhere); }

bool try_to_run(Loop& loop, const Crew& crew, RunRecord& record) {
  if (settings().original != Original::no) return record_original(loop, record), false;
  if (lost_kernels(loop)) record.explain("the rounding mode or traps rule out some kernels");
  if (loop.back_end != nullptr && loop.back_end(loop, crew, record)) return true;
  if (Residency* const residency = Residency::present()) residency->fetch_for(loop);
  if (loop.meeting != nullptr && (has_unshareable_partial(loop) || !members_agree(*loop.meeting))) {
    record.explain("the threads of the team have private arrays, results or floating-point modes");
    return false;
  }
  return execute(loop, crew, record);
}

bool lead(Loop& loop, const Crew& crew) {
  RunRecord record;
  bool ran = false;
  try {
    ran = run_group(loop, crew, record, try_to_run) || try_to_run(loop, crew, record);
  } catch (const std::bad_alloc&) {
    // Nothing is allocated once a row has run.
    record.explain("there was no memory for the overlap test");
  }
  if (!ran) bring_everything_home();
  record.as_written |= !ran;
  if (reporting()) {
    loop.report_line = &report_run(*loop.site, record);
    report_followers(loop, record);
  }
  return ran;
}

// For a run that never reached run_loop().
ReportLine& report_unrun(const Loop& loop) {
  RunRecord record;
  record.as_written = loop.site->shape == Shape::original || loop.rows.count() != 0;
  if (!loop.rows.countable()) record.explain("the number of rows cannot be told beforehand");
  return report_run(*loop.site, record);
}

}  // namespace

void begin_loop(Loop& loop) {
  meet_neighbours(loop);
  if (settings().original != Original::no) begin_original();
  if (reporting()) loop.start_seconds = report_clock();
  if (loop.site->shape == Shape::original || !loop.rows.countable()) bring_everything_home();
}

bool run_loop(Loop& loop) {
  adapt_to_caller(loop);
  widen_body(loop);
  if (run_postponed(loop)) return true;
  const simd::MaskedTraps masked(modes_of(loop));
  if (loop.meeting != nullptr) return attend_meeting(loop, lead);
  Loop* const only_member = &loop;
  return lead(loop, Crew({&only_member, 1}, loop.team));
}

void end_loop(Loop& loop) {
  if (settings().original != Original::no) end_original();
  if (Residency* const residency = Residency::present()) residency->settle();
  if (loop.meeting != nullptr) leave_meeting(loop);
  if (loop.member != 0 || !reporting()) return;
  ReportLine& line = loop.report_line != nullptr ? *loop.report_line : report_unrun(loop);
  report_seconds(line, report_clock() - loop.start_seconds);
}

}  // namespace quartet::detail
