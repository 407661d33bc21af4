// QUARTET_REPORT: one line for each loop and plan, written at exit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "quartet/description.h"
#include "runtime/support/settings.h"

namespace quartet::detail {

inline bool reporting() { return !settings().report.empty(); }

// Seconds on a steady clock, which stands still during this thread's transfers. 0 when there is no report.
double report_clock();

// A product's arithmetic, and the bytes of its vectors and of its matrix as CSR with 32-bit indices.
struct ProductCounts {
  double operations = 0, matrix_bytes = 0, vector_bytes = 0;
};

struct ReportLine;

// What one run did.
struct RunRecord {
  std::uint64_t plan = 0;        // tells a loop's plans apart; 0 for none
  bool as_written = false;       // such runs get a line of their own
  bool on_device = false;        // so do these
  bool fused = false;            // it shared its pass with another loop
  std::string_view format;       // empty if the loop ran on the user's arrays
  std::string_view enumeration;  // both empty unless it ran on a mesh
  std::string distribution;
  const char* tracking = nullptr;  // how its plan learns of changes, if it is inspected
  int threads = 1, ranks = 1;
  bool on_every_rank = false;  // under --mpi, it was not split
  int packs = 0, refreshes = 0;
  std::size_t bytes = 0;
  long rows = 0, entries = 0;
  double pack_seconds = 0, decide_seconds = 0;
  std::string reason;
  ProductCounts counts;  // under QUARTET_ORIGINAL=counted

  // Adds to the reason, if there is a report to show it. The host may meet the obstacle that a device has
  // just named, and it is given once.
  template <class... Text>
  void explain(const Text&... text) {
    if (!reporting()) return;
    std::string clause;
    (clause.append(text), ...);
    if (!reason.ends_with(clause)) reason += (reason.empty() ? "" : "; ") + clause;
  }
};

ReportLine& report_run(const Site& site, const RunRecord& run);
// The whole time of the run, packing included.
void report_seconds(ReportLine& line, double seconds);

// Books the time of its scope as packing. Scopes may nest.
class PackTimer {
 public:
  explicit PackTimer(RunRecord& record) : record_(record), earlier_seconds_(record.pack_seconds) {}
  PackTimer(const PackTimer&) = delete;
  PackTimer& operator=(const PackTimer&) = delete;
  ~PackTimer() { record_.pack_seconds = earlier_seconds_ + report_clock() - start_; }

 private:
  RunRecord& record_;
  double earlier_seconds_;
  double start_ = report_clock();
};

// Books its scope as a transfer between the host and the device, for the line of a loop and plan.
class TransferTimer {
 public:
  TransferTimer(const Site& site, std::uint64_t plan, std::size_t bytes)
      : site_(site), plan_(plan), bytes_(bytes) {}
  TransferTimer(const TransferTimer&) = delete;
  TransferTimer& operator=(const TransferTimer&) = delete;
  ~TransferTimer();

 private:
  const Site& site_;
  std::uint64_t plan_;
  std::size_t bytes_;
  double start_ = report_clock();
};

// Of all the runs of a loop and plan, on all ranks.
struct Traffic {
  long messages = 0, bytes = 0;
  double most_work = 0, mean_work = 0;  // of a rank
  double seconds = 0;                   // that this rank has waited
  bool on_device = false;
};

void report_traffic(const Site& site, std::uint64_t plan, const Traffic& traffic);

// The lines so far, as JSON objects.
std::string report_text();

}  // namespace quartet::detail
