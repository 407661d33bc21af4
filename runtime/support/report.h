// QUARTET_REPORT: one line for each loop and plan, written at exit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "quartet/loop.h"
#include "runtime/support/settings.h"

namespace quartet::detail {

inline bool reporting() { return !settings().report.empty(); }

// Seconds on a steady clock, or 0 when there is no report.
double report_clock();

// What one run did.
struct RunRecord {
  std::uint64_t plan = 0;        // tells a loop's plans apart; 0 for none
  bool as_written = false;       // such runs get a line of their own
  std::string_view format;       // empty if the loop ran on the user's arrays
  std::string_view enumeration;  // both empty unless it ran on a mesh
  std::string distribution;
  int threads = 1;
  int packs = 0, refreshes = 0;
  std::size_t bytes = 0;
  double pack_seconds = 0;
  std::string reason;

  // Adds to the reason, if there is a report to show it.
  template <class... Text>
  void explain(const Text&... text) {
    if (!reporting()) return;
    if (!reason.empty()) reason += "; ";
    (reason.append(text), ...);
  }
};

ReportLine& report_run(const Site& site, const RunRecord& run);
// The whole time of the run, packing included.
void report_seconds(ReportLine& line, double seconds);

// The lines so far, as JSON objects.
std::string report_text();

}  // namespace quartet::detail
