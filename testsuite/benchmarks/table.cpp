#include "testsuite/benchmarks/table.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace quartet::bench {
namespace {

int width_of(const Column& column) { return std::max(5, static_cast<int>(column.title.size())); }

std::string cell(double number, const Column& column) {
  return std::isnan(number) ? "" : with_decimals(number, column.decimals);
}

std::string escaped(const std::string& text) {
  std::string markup;
  for (const char letter : text) markup += letter == '|' ? std::string("\\|") : std::string(1, letter);
  return markup;
}

}  // namespace

std::string with_decimals(double number, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << number;
  return text.str();
}

double geometric_mean(std::span<const double> numbers) {
  double logarithms = 0, count = 0;
  for (const double number : numbers) {
    if (std::isnan(number)) continue;
    logarithms += std::log(number);
    ++count;
  }
  return std::exp(logarithms / count);
}

Table::Table(const std::string& label_title, std::vector<Column> columns, int label_width)
    : columns_(std::move(columns)), label_width_(label_width) {
  std::vector<std::string> titles;
  std::vector<std::string> rules;
  for (const Column& column : columns_) {
    titles.push_back(column.title);
    rules.push_back(std::string(width_of(column) - 1, '-') + ':');
  }
  print_row(label_title, titles);
  print_row(std::string(label_width_, '-'), rules);
}

void Table::add_row(const std::string& label, const std::vector<double>& numbers,
                    const std::vector<std::string>& words) {
  std::vector<std::string> cells(columns_.size());
  std::ranges::transform(words, std::ranges::transform(numbers, columns_, cells.begin(), cell).out, escaped);
  print_row(escaped(label), cells);
  rows_.push_back(numbers);
}

void Table::add_geometric_means() const {
  std::vector<std::string> cells(columns_.size());
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    if (!columns_[k].has_mean) continue;
    std::vector<double> numbers;
    for (const std::vector<double>& row : rows_) numbers.push_back(row[k]);
    cells[k] = cell(geometric_mean(numbers), columns_[k]);
  }
  print_row("Geometric mean", cells);
}

void Table::print_row(const std::string& label, const std::vector<std::string>& cells) const {
  std::cout << "| " << std::left << std::setw(label_width_) << label << std::right;
  for (std::size_t k = 0; k < cells.size(); ++k)
    std::cout << " | " << std::setw(width_of(columns_[k])) << cells[k];
  std::cout << " |\n" << std::flush;
}

}  // namespace quartet::bench
