// Prints a Markdown table a row at a time, since a row may take many seconds.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace quartet::bench {

struct Column {
  std::string title;
  int decimals = 2;
  bool has_mean = true;
};

std::string with_decimals(double number, int decimals);

// Of those that are not NaN.
double geometric_mean(std::span<const double> numbers);

class Table {
 public:
  Table(const std::string& label_title, std::vector<Column> columns, int label_width = 36);

  // The numbers, and then the words, fill the columns. A NaN leaves its cell empty.
  void add_row(const std::string& label, const std::vector<double>& numbers,
               const std::vector<std::string>& words = {});
  void add_geometric_means() const;

 private:
  void print_row(const std::string& label, const std::vector<std::string>& cells) const;

  std::vector<Column> columns_;
  int label_width_;
  std::vector<std::vector<double>> rows_;
};

}  // namespace quartet::bench
