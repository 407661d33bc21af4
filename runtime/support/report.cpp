#include "runtime/support/report.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <tuple>

#include "runtime/support/fatal.h"
#include "runtime/support/process_state.h"

namespace quartet::detail {

struct ReportLine {
  std::string file;
  int line = 0;
  std::string format, enumeration, distribution, reason;
  const char* tracking = "none";
  bool on_device = false;
  long runs = 0, packed_runs = 0, fused_runs = 0, packs = 0, refreshes = 0;
  int threads = 1, ranks = 1;
  long rows = 0, entries = 0, messages = 0;
  double most_work = 0, mean_work = 0;
  std::size_t bytes = 0, transfer_bytes = 0;
  double pack_seconds = 0, decide_seconds = 0, transfer_seconds = 0, total_seconds = 0;
  ProductCounts counts;

  double run_seconds() const { return std::max(0.0, total_seconds - pack_seconds); }
  double imbalance() const { return mean_work > 0 ? most_work / mean_work : 1; }
};

namespace {

struct Report {
  std::mutex mutex;
  std::deque<ReportLine> lines;  // in the order of their first runs
  // By place rather than by Site, which each instantiation of a template has one of.
  std::map<std::tuple<int, std::uint64_t, bool, bool, std::string>, ReportLine*> index;
};

Report& report() { return process_state<Report>(); }

constinit thread_local double own_transfer_seconds = 0;

// The report must be locked.
ReportLine& line_of(const Site& site, const RunRecord& run) {
  ReportLine*& known = report().index[{site.line, run.plan, run.as_written, run.on_device, site.file}];
  if (known == nullptr) {
    known = &report().lines.emplace_back();
    known->file = site.file;
    known->line = site.line;
    known->on_device = run.on_device;
  }
  return *known;
}

std::string_view unpacked_format(const Site& site, const RunRecord& run) {
  if (run.as_written) return "original";
  return site.shape == Shape::dense ? "dense" : "csr";
}

void describe_mesh(ReportLine& line, const RunRecord& run) {
  if (!run.enumeration.empty()) {
    line.enumeration = run.enumeration;
    line.distribution = run.distribution;
  } else if (run.as_written) {
    line.enumeration = line.distribution = "none";
  } else {
    line.enumeration = "full";
    line.distribution = line.format == "dense" ? "block,*" : "balanced,*";
  }
}

nlohmann::ordered_json with_counts(nlohmann::ordered_json object, const ProductCounts& counts) {
  if (counts.matrix_bytes == 0) return object;
  object["operations"] = counts.operations;
  object["matrix_bytes"] = counts.matrix_bytes;
  object["vector_bytes"] = counts.vector_bytes;
  return object;
}

std::string as_json(const ReportLine& line) {
  const nlohmann::ordered_json object = {{"file", line.file},
                                         {"line", line.line},
                                         {"runs", line.runs},
                                         {"packed_runs", line.packed_runs},
                                         {"fused_runs", line.fused_runs},
                                         {"packs", line.packs},
                                         {"refreshes", line.refreshes},
                                         {"format", line.format},
                                         {"enumeration", line.enumeration},
                                         {"distribution", line.distribution},
                                         {"target", line.on_device ? "device" : "host"},
                                         {"tracking", line.tracking},
                                         {"threads", line.threads},
                                         {"ranks", line.ranks},
                                         {"rows", line.rows},
                                         {"entries", line.entries},
                                         {"bytes", line.bytes},
                                         {"pack_seconds", line.pack_seconds},
                                         {"decide_seconds", line.decide_seconds},
                                         {"transfer_seconds", line.transfer_seconds},
                                         {"transfer_bytes", line.transfer_bytes},
                                         {"messages", line.messages},
                                         {"imbalance", line.imbalance()},
                                         {"run_seconds", line.run_seconds()},
                                         {"reason", line.reason}};
  return with_counts(object, line.counts).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// The table has no columns for what only ranks or a device have.
std::string transfers_of(const ReportLine& line) {
  if (line.ranks > 1) {
    return "on " + std::to_string(line.ranks) +
           (line.on_device ? " ranks' devices, with " : " ranks, with ") + std::to_string(line.messages) +
           " messages, " + std::to_string(line.transfer_bytes) + " bytes and an imbalance of " +
           std::to_string(line.imbalance()) + "; ";
  }
  if (!line.on_device) return "";
  return "on the device, with " + std::to_string(line.transfer_bytes) + " bytes transferred in " +
         std::to_string(line.transfer_seconds) + " s; ";
}

void print_table() {
  const std::scoped_lock lock(report().mutex);
  int width = 4;
  for (const ReportLine& line : report().lines) {
    width = std::max(width, static_cast<int>(location(line.file.c_str(), line.line).size()));
  }
  std::fprintf(stderr, "%-*s %-8s %8s %8s %5s %9s %7s %9s %10s %11s %9s %9s %10s  %s\n", width, "loop",
               "format", "runs", "packed", "packs", "refreshes", "threads", "rows", "entries", "bytes",
               "pack (s)", "run (s)", "decide (s)", "reason");
  for (const ReportLine& line : report().lines) {
    if (line.runs == 0) continue;  // the device gave up after a transfer
    std::fprintf(stderr, "%-*s %-8s %8ld %8ld %5ld %9ld %7d %9ld %10ld %11zu %9.6f %9.6f %10.6f  %s\n", width,
                 location(line.file.c_str(), line.line).c_str(), line.format.c_str(), line.runs,
                 line.packed_runs, line.packs, line.refreshes, line.threads, line.rows, line.entries,
                 line.bytes, line.pack_seconds, line.run_seconds(), line.decide_seconds,
                 (transfers_of(line) + line.reason).c_str());
  }
}

// Runs after the destructors of static objects, which may themselves run foralls.
[[gnu::destructor]] void write_report() {
  const std::string& path = settings().report;
  if (path.empty()) return;
  if (path == "-") return print_table();
  // In place, as whoever started the program may hold the file open.
  const std::string text = report_text();
  std::FILE* const file = std::fopen(path.c_str(), "w");
  const bool written = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (file == nullptr || std::fclose(file) != 0 || !written) {
    fatal("cannot write QUARTET_REPORT to '" + path + "': " + std::strerror(errno));
  }
}

}  // namespace

double report_clock() {
  if (!reporting()) return 0;
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count() -
         own_transfer_seconds;
}

ReportLine& report_run(const Site& site, const RunRecord& run) {
  const std::scoped_lock lock(report().mutex);
  ReportLine& line = line_of(site, run);
  const bool packed = !run.format.empty();
  // A line describes its packed runs if it has any, and otherwise its widest.
  if (packed || (line.packed_runs == 0 && run.threads >= line.threads)) {
    line.format = packed ? run.format : unpacked_format(site, run);
    line.threads = run.threads;
    describe_mesh(line, run);
    line.reason = site.remark != nullptr ? site.remark : "";
    line.reason += (line.reason.empty() || run.reason.empty() ? "" : "; ") + run.reason;
    if (run.on_every_rank) line.reason += "; runs on every rank";
  }
  if (run.tracking != nullptr) line.tracking = run.tracking;
  ++line.runs;
  line.ranks = run.ranks;
  line.packed_runs += packed ? 1 : 0;
  line.fused_runs += run.fused ? 1 : 0;
  line.packs += run.packs;
  line.refreshes += run.refreshes;
  line.bytes = std::max(line.bytes, run.bytes);
  line.rows = std::max(line.rows, run.rows);
  line.entries = std::max(line.entries, run.entries);
  line.pack_seconds += run.pack_seconds;
  line.decide_seconds += run.decide_seconds;
  line.counts.operations += run.counts.operations;
  line.counts.matrix_bytes += run.counts.matrix_bytes;
  line.counts.vector_bytes += run.counts.vector_bytes;
  return line;
}

void report_seconds(ReportLine& line, double seconds) {
  const std::scoped_lock lock(report().mutex);
  line.total_seconds += seconds;
}

TransferTimer::~TransferTimer() {
  if (!reporting()) return;
  const double seconds = report_clock() - start_;
  own_transfer_seconds += seconds;
  RunRecord run;
  run.plan = plan_;
  run.on_device = true;
  const std::scoped_lock lock(report().mutex);
  ReportLine& line = line_of(site_, run);
  line.transfer_seconds += seconds;
  line.transfer_bytes += bytes_;
}

void report_traffic(const Site& site, std::uint64_t plan, const Traffic& traffic) {
  RunRecord run;
  run.plan = plan;
  run.on_device = traffic.on_device;
  const std::scoped_lock lock(report().mutex);
  ReportLine& line = line_of(site, run);
  line.messages += traffic.messages;
  line.transfer_bytes += traffic.bytes;
  line.most_work += traffic.most_work;
  line.mean_work += traffic.mean_work;
  line.transfer_seconds += traffic.seconds;
  line.total_seconds -= traffic.seconds;
}

std::string report_text() {
  const std::scoped_lock lock(report().mutex);
  std::string text;
  for (const ReportLine& line : report().lines) {
    if (line.runs > 0) text += as_json(line) + "\n";
  }
  return text;
}

}  // namespace quartet::detail
