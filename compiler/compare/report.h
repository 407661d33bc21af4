// What a run wrote to QUARTET_REPORT.
#pragma once

#include <compare>
#include <string>
#include <vector>

namespace quartet::compare {

// Of a forall.
struct Place {
  std::string file;
  int line = 0;

  auto operator<=>(const Place&) const = default;
};

// See docs/runtime.md.
struct ReportLine {
  Place place;
  std::string format, enumeration, distribution, target, reason;
  double runs = 0, packs = 0, refreshes = 0, ranks = 0, bytes = 0;
  double pack_seconds = 0, transfer_seconds = 0, run_seconds = 0;
  double operations = 0, matrix_bytes = 0, vector_bytes = 0;

  bool is_sparse() const { return format != "dense" && format != "original"; }
};

using Report = std::vector<ReportLine>;

// Empty if there is no such file. The file is removed.
Report take_report(const std::string& path);

// The lines of one loop.
Report lines_at(const Report& report, const Place& place);
double total(const Report& report, double ReportLine::* field);

}  // namespace quartet::compare
