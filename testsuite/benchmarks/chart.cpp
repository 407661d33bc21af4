#include "testsuite/benchmarks/chart.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <iomanip>
#include <sstream>
#include <stdexcept>

namespace quartet::bench {
namespace {

// In pixels. Labels stand to the left of the bars, and figures to their right.
constexpr int kWidth = 810, kLeft = 280, kLongestBar = 480, kLine = 18, kBar = 12;

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char letter : text) {
    if (letter == '&' || letter == '<' || letter == '>') {
      markup += "&#" + std::to_string(letter) + ';';
    } else {
      markup += letter;
    }
  }
  return markup;
}

class Chart {
 public:
  explicit Chart(double highest) : ticks_(static_cast<int>(std::ceil(highest))) {
    marks_ << std::fixed << std::setprecision(2);
  }

  void add(const Score& score) {
    bottom_ += 2 * kLine;
    text(8, "font-weight='bold'") << escaped(score.target.work) << ": speed over the fastest peer</text>\n";
    const int top = bottom_ + kLine - kBar;
    std::vector<Score::Figure> figures = score.figures;
    std::ranges::sort(figures, std::greater(), &Score::Figure::value);
    for (const Score::Figure& figure : figures) add_bar(figure);
    add_axis(top);
  }

  void write(std::ostream& out) const {
    out << "<svg xmlns='http://www.w3.org/2000/svg' width='" << kWidth << "' height='" << bottom_ + kLine
        << "' font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n"
        << marks_.str() << "</svg>\n";
  }

 private:
  double place(double value) const { return kLeft + kLongestBar * value / ticks_; }

  // Opens a text on the present line.
  std::ostream& text(double x, const char* style) {
    return marks_ << "<text x='" << x << "' y='" << bottom_ << "' " << style << '>';
  }

  void add_bar(const Score::Figure& figure) {
    bottom_ += kLine;
    text(kLeft - 8, "text-anchor='end'") << escaped(figure.label) << "</text>\n";
    marks_ << "<rect x='" << kLeft << "' y='" << bottom_ + 2 - kBar << "' width='"
           << place(figure.value) - kLeft << "' height='" << kBar << "' fill='"
           << (figure.value < 1 ? "#c8553d" : "#3b75af") << "'/>\n";
    text(place(figure.value) + 4, "fill='#444'") << figure.value << "</text>\n";
  }

  // The line at 1 is the fastest peer.
  void add_axis(int top) {
    marks_ << "<path d='M" << place(1) << ' ' << top << 'V' << bottom_ + 4 << "' stroke='black'/>\n";
    bottom_ += kLine;
    for (int tick = 0; tick <= ticks_; ++tick)
      text(place(tick), "text-anchor='middle'") << tick << "</text>\n";
  }

  int ticks_;
  int bottom_ = 0;
  std::ostringstream marks_;
};

}  // namespace

void write_chart(std::span<const Score> scores, const std::string& path) {
  std::vector<Score> charted;
  std::ranges::copy_if(scores, std::back_inserter(charted),
                       [](const Score& score) { return score.target.is_charted; });
  if (charted.empty()) throw std::runtime_error("there is nothing to chart: run the suite 'large' or 'real'");
  double highest = 1;
  for (const Score& score : charted) {
    for (const Score::Figure& figure : score.figures) highest = std::max(highest, figure.value);
  }
  Chart chart(highest);
  for (const Score& score : charted) chart.add(score);
  std::ofstream out(path);
  chart.write(out);
  if (!out.flush()) throw std::runtime_error("cannot write '" + path + "'");
}

}  // namespace quartet::bench
