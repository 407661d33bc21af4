#include "compiler/compare/table.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "compiler/pictures/text.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace quartet::compare {
namespace {

using llvm::formatv;
using pictures::counted;
using pictures::printable;

struct Column {
  std::string name;
  std::function<std::string(const Figures&)> cell;
};

// Three digits, in the first unit that keeps the number below 1000.
std::string scaled(double value, llvm::ArrayRef<const char*> units) {
  for (; value >= 999.5 && units.size() > 1; units = units.drop_front()) value /= 1000;
  return formatv(value < 9.995   ? "{0:F2} {1}"
                 : value < 99.95 ? "{0:F1} {1}"
                                 : "{0:F0} {1}",
                 value, units.front());
}

std::string or_dash(const char* format, std::optional<double> value) {
  return value ? formatv(format, *value).str() : "-";
}

bool any_hardware(const Ranking& ranking, const std::function<bool(const Hardware&)>& test) {
  return llvm::any_of(ranking.results, [&](const Result& each) { return test(each.variant.hardware); });
}

std::vector<Column> columns_of(const Ranking& ranking) {
  using F = const Figures&;
  std::vector<Column> columns;
  const bool has_device = any_hardware(ranking, [](const Hardware& each) { return !each.offload.empty(); });
  if (has_device) columns.push_back({"execution", [](F f) { return duration(f.execution_seconds); }});
  columns.insert(columns.end(),
                 {{has_device ? "with transfers" : "time", [](F f) { return duration(f.seconds); }},
                  {"spread",
                   [](F f) {
                     return f.slowest > f.fastest ? or_dash("{0:P0}", (f.slowest - f.fastest) / f.seconds)
                                                  : "-";
                   }},
                  {"speed-up", [](F f) { return or_dash("{0:F2}x", f.speed_up); }},
                  {"GFLOP/s", [](F f) { return or_dash("{0:F2}", f.gigaflops); }},
                  {"GB/s", [](F f) { return or_dash("{0:F1}", f.gigabytes_a_second); }},
                  {"bytes", [](F f) { return f.bytes ? scaled(*f.bytes / 1000, {"kB", "MB", "GB"}) : "-"; }},
                  {"packing", [](F f) { return f.pack_seconds > 0 ? duration(f.pack_seconds) : "-"; }},
                  {"break-even", [](F f) { return or_dash("{0:F0}", f.steps_to_break_even); }}});
  return columns;
}

std::string describe(const Input& input, bool is_built_in) {
  if (input.name.empty()) return "With no argument";
  return formatv("{0}: {1:N} x {2:N}, {3:N} {4}{5}", printable(input.name), input.rows, input.columns,
                 input.entries, input.entries == 1 ? "entry" : "entries",
                 input.is_complex && is_built_in ? " (their real parts)" : "");
}

std::string name_of(const Place& place) { return printable(place.file) + ":" + std::to_string(place.line); }

void add_rows(Table& table, const Ranking& ranking) {
  const bool has_ranks = any_hardware(ranking, [](const Hardware& each) { return each.ranks > 0; });
  const std::vector<Column> columns = columns_of(ranking);
  table.header = {"", "variant", "threads"};
  if (has_ranks) table.header.emplace_back("ranks");
  for (const Column& column : columns) table.header.push_back(column.name);

  for (const Result& result : ranking.results) {
    const std::optional<Figures>& figures = result.figures;
    const Hardware& hardware = result.variant.hardware;
    Words row = {figures ? std::to_string(table.rows.size() + 1) : "", result.variant.name(),
                 result.variant.is_original ? "-" : std::to_string(hardware.threads)};
    if (has_ranks) row.push_back(hardware.ranks > 0 ? std::to_string(hardware.ranks) : "-");
    if (figures) {
      for (const Column& column : columns) row.push_back(column.cell(*figures));
    } else {
      const std::string status = name_of(result.status);
      row.push_back(result.status == Status::unused ? status : llvm::StringRef(status).upper());
      table.notes.push_back(full_name(result.variant, ranking) + ": " + status + ": " +
                            printable(result.note));
    }
    row.resize(table.header.size());
    table.rows.push_back(row);
  }
}

}  // namespace

std::string duration(double seconds) { return scaled(seconds * 1e9, {"ns", "us", "ms", "s"}); }

std::string full_name(const Variant& variant, const Ranking& ranking) {
  const Hardware& own = variant.hardware;
  std::string name = variant.name();
  if (variant.is_original) return name;
  if (own.ranks > 0) name += ", " + counted(own.ranks, "rank");
  if (any_hardware(ranking, [&](const Hardware& other) { return other.threads != own.threads; }))
    name += ", " + counted(own.threads, "thread");
  return name;
}

Table tabulate(const Ranking& ranking) {
  const bool is_built_in = ranking.is_built_in;
  Table table;
  table.title = describe(ranking.input, is_built_in);
  if (!ranking.error.empty()) {
    table.conclusion = "Not compared: " + printable(ranking.error);
    return table;
  }
  table.subtitle =
      is_built_in ? formatv("Times are for one of {0:N} products y = A x in a hold.", ranking.steps).str()
                  : formatv("Times are those of all foralls, divided by the {0} of the one at {1}.",
                            counted(ranking.steps, "run"), name_of(ranking.busiest))
                        .str();
  add_rows(table, ranking);
  table.notes.push_back(ranking.checks);
  table.conclusion = ranking.conclusion;
  if (ranking.is_too_noisy)
    table.caution = "The timings are too noisy to rank: use a quieter machine or a larger matrix.";
  for (const Advice& advice : ranking.advice)
    table.advice.push_back(advice.directive + (is_built_in ? "" : "  // " + name_of(advice.place)));
  return table;
}

std::string as_text(const Table& table) {
  constexpr std::size_t kNameColumn = 1;
  std::vector<Words> rows = table.rows;
  rows.insert(rows.begin(), table.header);
  std::vector<std::size_t> widths(table.header.size());
  for (const Words& row : rows)
    for (auto [width, cell] : llvm::zip(widths, row)) width = std::max(width, cell.size());

  std::string text = table.title + "\n";
  if (table.rows.empty()) return text + table.conclusion + "\n";
  text += table.subtitle + "\n\n";
  for (const Words& row : rows) {
    std::string line;
    for (const auto [column, cell] : llvm::enumerate(row)) {
      const std::string padding(widths[column] - cell.size(), ' ');
      line += (column == kNameColumn ? cell + padding : padding + cell) + "  ";
    }
    text += llvm::StringRef(line).rtrim().str() + "\n";
  }
  text += "\n";
  for (const std::string& note : table.notes) text += note + "\n";
  text += table.conclusion + "\n";
  for (const std::string& line : table.advice) text += "  " + line + "\n";
  return table.caution.empty() ? text : text + table.caution + "\n";
}

}  // namespace quartet::compare
