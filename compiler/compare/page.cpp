#include "compiler/compare/page.h"

#include <algorithm>

#include "compiler/compare/table.h"
#include "compiler/driver/installation.h"
#include "compiler/pictures/charts.h"
#include "compiler/pictures/text.h"
#include "llvm/ADT/StringExtras.h"

namespace quartet::compare {
namespace {

using pictures::as_markup;

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.5 sans-serif; color: #222; background: white; max-width: 72em; margin: 2em auto; padding: 0 1em; }
h1, h2, p { overflow-wrap: anywhere; }
h2 { margin-top: 2em; font-size: 1.2em; }
pre { background: #f3f5f8; padding: 0.7em 1em; }
pre, .table { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap; }
th, td { padding: 0.2em 0.7em; text-align: right; border-bottom: 1px solid #ddd; }
th:nth-child(2), td:nth-child(2) { text-align: left; }
.failed { color: #b00020; }
.pictures { display: flex; flex-wrap: wrap; gap: 1em; align-items: flex-start; }
svg { max-width: 100%; height: auto; }
footer { margin-top: 3em; color: #666; }
</style>
)";

// More lines than this cannot be told apart.
constexpr std::size_t kMostSeries = 8;

std::string element(const std::string& tag, const std::string& text) {
  return "<" + tag + ">" + as_markup(text) + "</" + tag + ">";
}

std::string html_table(const Table& table, const Ranking& ranking) {
  std::string html = "<div class='table'><table>\n<tr>";
  for (const std::string& cell : table.header) html += element("th", cell);
  for (const auto [row, result] : llvm::zip(table.rows, ranking.results)) {
    html += result.has_failed() ? "</tr>\n<tr class='failed'>" : "</tr>\n<tr>";
    for (const std::string& cell : row) html += element("td", cell);
  }
  return html + "</tr>\n</table></div>\n";
}

std::string time_chart(const Ranking& ranking) {
  std::vector<pictures::Bar> bars;
  for (const Result& result : ranking.results)
    if (const std::optional<Figures>& figures = result.figures)
      bars.push_back({full_name(result.variant, ranking), figures->seconds, figures->fastest,
                      figures->slowest, duration(figures->seconds), result.variant.is_original});
  return pictures::bar_chart("Time, and its range over the rounds", bars);
}

// Of the fastest strategies, by threads times ranks. Empty unless that varies.
std::string scaling_chart(const Ranking& ranking) {
  std::vector<pictures::Series> series;
  for (const Result& result : ranking.results) {
    const Variant& variant = result.variant;
    if (!result.figures || !result.figures->speed_up || variant.is_original) continue;
    const Hardware& hardware = variant.hardware;
    const std::string name = variant.name() + (hardware.ranks > 0 ? " on ranks" : "");
    auto found = std::ranges::find(series, name, &pictures::Series::name);
    if (found == series.end()) found = series.insert(found, {name, {}});
    found->values.emplace(hardware.threads * std::max(hardware.ranks, 1), *result.figures->speed_up);
  }
  if (llvm::none_of(series, [](const pictures::Series& each) { return each.values.size() > 1; })) return {};
  series.resize(std::min(series.size(), kMostSeries));
  return pictures::line_chart("Speed-up over the original, by threads in all", series);
}

std::string section(const Ranking& ranking) {
  const Table table = tabulate(ranking);
  std::string html = element("h2", table.title) + "\n" + element("p", table.conclusion) + "\n";
  if (table.rows.empty()) return html;
  if (!table.advice.empty())
    html += "<pre>" + llvm::join(llvm::map_range(table.advice, as_markup), "\n") + "</pre>\n";
  if (!table.caution.empty()) html += element("p", table.caution) + "\n";
  html += element("p", table.subtitle) + "\n" + html_table(table, ranking);
  for (const std::string& note : table.notes) html += element("p", note) + "\n";
  return html + "<div class='pictures'>\n" + time_chart(ranking) + ranking.input.spy_svg +
         scaling_chart(ranking) + "</div>\n";
}

}  // namespace

std::string as_html(const Words& sources, const std::vector<Ranking>& all) {
  const std::string title = "Variants of " + (sources.empty() ? "y = A x" : llvm::join(sources, ", "));
  std::string html = kHead + element("title", title) + "\n" + element("h1", title) + "\n";
  for (const Ranking& ranking : all) html += section(ranking);
  return html + element("footer", "quartet compare " + driver::version()) + "\n</html>\n";
}

}  // namespace quartet::compare
