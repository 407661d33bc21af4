// Prints a Markdown table a row at a time, since a row may take many seconds.
#pragma once

#include <string>
#include <vector>

namespace quartet::bench {

struct Column {
  std::string title;
  int decimals = 2;
  bool has_mean = true;
};

class Table {
 public:
  // Each row has a label, then a number in each column.
  Table(const std::string& label_title, std::vector<Column> columns);

  void add_row(const std::string& label, const std::vector<double>& numbers);
  void add_geometric_means() const;

 private:
  void print_row(const std::string& label, const std::vector<std::string>& cells) const;

  std::vector<Column> columns_;
  std::vector<std::vector<double>> rows_;
};

}  // namespace quartet::bench
