#include "testsuite/benchmarks/table.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace quartet::bench {
namespace {

constexpr int kLabelWidth = 36;

int width_of(const Column& column) { return std::max(5, static_cast<int>(column.title.size())); }

std::string cell(double number, const Column& column) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(column.decimals) << number;
  return text.str();
}

}  // namespace

Table::Table(const std::string& label_title, std::vector<Column> columns) : columns_(std::move(columns)) {
  std::vector<std::string> titles;
  std::vector<std::string> rules;
  for (const Column& column : columns_) {
    titles.push_back(column.title);
    rules.push_back(std::string(width_of(column) - 1, '-') + ':');
  }
  print_row(label_title, titles);
  print_row(std::string(kLabelWidth, '-'), rules);
}

void Table::add_row(const std::string& label, const std::vector<double>& numbers) {
  std::vector<std::string> cells(columns_.size());
  std::ranges::transform(numbers, columns_, cells.begin(), cell);
  std::string escaped;
  for (const char letter : label) escaped += letter == '|' ? std::string("\\|") : std::string(1, letter);
  print_row(escaped, cells);
  rows_.push_back(numbers);
}

void Table::add_geometric_means() const {
  std::vector<std::string> cells(columns_.size());
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    if (!columns_[k].has_mean) continue;
    double logarithms = 0;
    for (const std::vector<double>& row : rows_) logarithms += std::log(row[k]);
    cells[k] = cell(std::exp(logarithms / static_cast<double>(rows_.size())), columns_[k]);
  }
  print_row("Geometric mean", cells);
}

void Table::print_row(const std::string& label, const std::vector<std::string>& cells) const {
  std::cout << "| " << std::left << std::setw(kLabelWidth) << label << std::right;
  for (std::size_t k = 0; k < cells.size(); ++k)
    std::cout << " | " << std::setw(width_of(columns_[k])) << cells[k];
  std::cout << " |\n" << std::flush;
}

}  // namespace quartet::bench
