#include "compiler/pictures/charts.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/pictures/svg.h"
#include "llvm/Support/FormatVariadic.h"

namespace quartet::pictures {
namespace {

using llvm::formatv;

constexpr double kPlotWidth = 320, kPlotHeight = 220;
constexpr double kGap = 8;
constexpr double kTop = 2 * kLineHeight;

std::string line(double x1, double y1, double x2, double y2, const char* stroke) {
  return formatv("<path d='M{0:F1} {1:F1}L{2:F1} {3:F1}' stroke='{4}'/>\n", x1, y1, x2, y2, stroke);
}

template <class Item>
double widest(const std::vector<Item>& items, std::string Item::* text) {
  std::size_t letters = 0;
  for (const Item& item : items) letters = std::max(letters, (item.*text).size());
  return kLetterWidth * static_cast<double>(letters);
}

std::string titled(double width, double height, const std::string& title, const std::string& elements) {
  return svg(width, height, title,
             "<g font-weight='bold'>" + label(kGap, kLineHeight - kGap / 2, title) + "</g>" + elements);
}

// 1, 2 or 5 times a power of ten, of which at most five reach `top`.
double tick_for(double top) {
  const double power = std::pow(10, std::floor(std::log10(top / 5)));
  for (const double multiple : {1, 2, 5})
    if (5 * multiple * power >= top) return multiple * power;
  return 10 * power;
}

}  // namespace

std::string bar_chart(const std::string& title, const std::vector<Bar>& bars) {
  double longest = 0;
  for (const Bar& bar : bars) longest = std::max(longest, bar.high);
  const double left = widest(bars, &Bar::name) + 2 * kGap, scale = longest > 0 ? kPlotWidth / longest : 0;
  constexpr double kThickness = 14;
  std::string elements;
  double y = kTop;
  for (const Bar& bar : bars) {
    elements += label(left - kGap, y, bar.name, "end");
    elements +=
        formatv("<rect x='{0:F1}' y='{1:F1}' width='{2:F1}' height='{3}' fill='{4}'/>", left,
                y - kThickness / 2, bar.value * scale, kThickness, bar.is_baseline ? "#999" : colour(0));
    elements += line(left + bar.low * scale, y, left + bar.high * scale, y, "#111");
    elements += label(left + bar.high * scale + kGap, y, bar.caption);
    y += kLineHeight;
  }
  return titled(left + kPlotWidth + widest(bars, &Bar::caption) + 2 * kGap, y, title, elements);
}

std::string line_chart(const std::string& title, const std::vector<Series>& series) {
  std::set<int> counts;
  double top = 1;
  for (const Series& each : series) {
    for (const auto& [count, value] : each.values) {
      counts.insert(count);
      top = std::max(top, value);
    }
  }
  const double tick = tick_for(top), ticks = std::ceil(top / tick);
  constexpr double kLeft = 50, kRight = kLeft + kPlotWidth, kBottom = kTop + kPlotHeight;
  // The counts are evenly spaced, since they mostly double.
  const auto x_of = [&](int count) {
    const auto place = static_cast<double>(std::distance(counts.begin(), counts.find(count)));
    return kLeft + kPlotWidth * (place + 0.5) / static_cast<double>(counts.size());
  };
  const auto y_of = [&](double value) { return kBottom - kPlotHeight * value / (ticks * tick); };

  std::string elements;
  for (int k = 0; k <= ticks; ++k) {
    elements += line(kLeft, y_of(k * tick), kRight, y_of(k * tick), "#ddd");
    elements += label(kLeft - kGap, y_of(k * tick), formatv("{0:F1}", k * tick), "end");
  }
  for (const int count : counts)
    elements += label(x_of(count), kBottom + 2 * kGap, std::to_string(count), "middle");
  int k = 0;
  for (const Series& each : series) {
    std::string points;
    for (const auto& [count, value] : each.values) {
      points += formatv("{0:F1},{1:F1} ", x_of(count), y_of(value));
      elements +=
          formatv("<circle cx='{0:F1}' cy='{1:F1}' r='3' fill='{2}'/>", x_of(count), y_of(value), colour(k));
    }
    elements +=
        formatv("<polyline points='{0}' fill='none' stroke='{1}' stroke-width='2'/>\n", points, colour(k));
    elements += legend_entry(kRight + 2 * kGap, kTop + k * kLineHeight, k, each.name);
    ++k;
  }
  return titled(kRight + widest(series, &Series::name) + 6 * kGap,
                std::max(kBottom, kTop + k * kLineHeight) + kTop, title, elements);
}

}  // namespace quartet::pictures
