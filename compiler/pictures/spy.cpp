#include "compiler/pictures/spy.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "compiler/pictures/svg.h"
#include "compiler/pictures/text.h"
#include "llvm/Support/FormatVariadic.h"

namespace quartet::pictures {
namespace {

using llvm::formatv;

constexpr int kShades = 4;
// The longer side, in characters half as wide as they are tall.
constexpr int kTextSide = 40;
constexpr int kPixelsOfSide = 400;
// More cells show more, and make the file larger.
constexpr int kCellsOfSide = 200;
// The shorter side is stretched to at least this part of the longer.
constexpr double kThinnest = 0.1;
constexpr int kMostInLegend = 16;
constexpr double kMargin = 10;

class Grid {
 public:
  // With no more cells along a side than the matrix has indices.
  Grid(const Matrix& matrix, int rows, int columns, const Owners* owners)
      : rows_(std::clamp(matrix.rows, 1, rows)),
        columns_(std::clamp(matrix.columns, 1, columns)),
        cells_(static_cast<std::size_t>(rows_) * columns_) {
    for (int i = 0; i < matrix.rows; ++i) {
      Cell* const row = &cells_[long{i} * rows_ / matrix.rows * columns_];
      for (int j = matrix.row[i]; j < matrix.row[i + 1]; ++j) {
        Cell& cell = row[long{matrix.col[j]} * columns_ / matrix.columns];
        if (cell.entries == 0 && owners != nullptr) cell.owner = owners->of(i, matrix.col[j]);
        fullest_ = std::max(fullest_, ++cell.entries);
      }
    }
  }

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  int owner(int row, int column) const { return cells_[row * columns_ + column].owner; }
  // From 0 for an empty cell to kShades.
  int shade(int row, int column) const {
    const int entries = cells_[row * columns_ + column].entries;
    return static_cast<int>(std::ceil(kShades * (std::log1p(entries) / std::log1p(fullest_))));
  }

 private:
  struct Cell {
    int entries = 0;
    int owner = 0;
  };

  int rows_, columns_;
  std::vector<Cell> cells_;
  int fullest_ = 1;
};

// The length of the side that has `indices`, if the longer side has length `longer`.
int side(const Matrix& matrix, int indices, int longer) {
  const double part = static_cast<double>(indices) / std::max({matrix.rows, matrix.columns, 1});
  return static_cast<int>(std::ceil(longer * std::max(part, kThinnest)));
}

// One path for each owner and shade, of stretches one cell high.
std::string draw_cells(const Grid& grid) {
  std::map<std::pair<int, int>, std::string> paths;
  for (int row = 0; row < grid.rows(); ++row) {
    const auto paint = [&](int column) {
      return std::pair(grid.owner(row, column), grid.shade(row, column));
    };
    for (int first = 0, end = 0; first < grid.columns(); first = end) {
      while (end < grid.columns() && paint(end) == paint(first)) ++end;
      if (grid.shade(row, first) > 0) paths[paint(first)] += formatv("M{0} {1}.5H{2}", first, row, end);
    }
  }
  std::string elements;
  for (const auto& [paint, path] : paths)
    elements += formatv("<path stroke='{0}' opacity='{1:F2}' d='{2}'/>\n", colour(paint.first),
                        (paint.second + 1.0) / (kShades + 1), path);
  return elements;
}

struct Legend {
  std::string elements;
  int lines = 0;
};

Legend draw_legend(const Matrix& matrix, const Owners& owners, double top) {
  const int processors = owners.mesh_rows * owners.mesh_columns;
  std::vector<int> entries(processors);
  for (int i = 0; i < matrix.rows; ++i)
    for (int j = matrix.row[i]; j < matrix.row[i + 1]; ++j) ++entries[owners.of(i, matrix.col[j])];

  Legend legend;
  const auto next_line = [&] { return top + kLineHeight * legend.lines++; };
  legend.elements += label(
      kMargin, next_line(),
      formatv("distribute({0}) onto({1}, {2})", owners.distribution, owners.mesh_rows, owners.mesh_columns));
  const double mean = std::max(matrix.entries(), 1) / static_cast<double>(processors);
  legend.elements += label(kMargin, next_line(),
                           formatv("The busiest processor has {0:F2} times the mean number of entries",
                                   std::ranges::max(entries) / mean));
  for (int k = 0; k < processors && processors <= kMostInLegend; ++k)
    legend.elements += legend_entry(
        kMargin, next_line(), k,
        formatv("({0}, {1}): {2:N}", k / owners.mesh_columns, k % owners.mesh_columns, entries[k]));
  return legend;
}

}  // namespace

std::string spy_text(const Matrix& matrix) {
  constexpr const char* kBlocks[kShades + 1] = {" ", "░", "▒", "▓", "█"};
  const int lines = std::min(side(matrix, matrix.rows, kTextSide / 2), std::max(matrix.rows, 1));
  const int width = std::min(side(matrix, matrix.columns, kTextSide), 2 * std::max(matrix.columns, 1));
  // A cell of a small matrix is two characters wide.
  const Grid grid(matrix, lines, width, nullptr);
  std::string rule, text;
  for (int x = 0; x < width; ++x) rule += "─";
  for (int row = 0; row < grid.rows(); ++row) {
    text += "  │";
    for (int x = 0; x < width; ++x) text += kBlocks[grid.shade(row, x * grid.columns() / width)];
    text += "│\n";
  }
  return "  ┌" + rule + "┐\n" + text + "  └" + rule + "┘\n";
}

std::string spy_svg(const Matrix& matrix, const std::string& name, const Owners* owners) {
  const Grid grid(matrix, side(matrix, matrix.rows, kCellsOfSide), side(matrix, matrix.columns, kCellsOfSide),
                  owners);
  const double width = side(matrix, matrix.columns, kPixelsOfSide);
  const double height = side(matrix, matrix.rows, kPixelsOfSide);
  std::string elements = formatv(
      "<g transform='translate({0} {0}) scale({1:F5} {2:F5})' shape-rendering='crispEdges'>\n{3}</g>\n"
      "<rect x='{0}' y='{0}' width='{4}' height='{5}' fill='none' stroke='#888'/>\n",
      kMargin, width / grid.columns(), height / grid.rows(), draw_cells(grid), width, height);
  const double caption = kMargin + height + kLineHeight;
  elements += label(kMargin, caption,
                    formatv("{0:N} x {1:N}, entries: {2:N}", matrix.rows, matrix.columns, matrix.entries()));
  const Legend legend = owners != nullptr ? draw_legend(matrix, *owners, caption + kLineHeight) : Legend();
  return svg(kPixelsOfSide + 2 * kMargin, caption + kLineHeight * (legend.lines + 1),
             "The entries of " + name, elements + legend.elements);
}

}  // namespace quartet::pictures
