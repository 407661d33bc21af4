// Charts as SVG. All texts are plain, and all values are at least 0.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace quartet::pictures {

struct Bar {
  std::string name;
  double value = 0;
  double low = 0, high = 0;  // the ends of its whisker
  std::string caption;
  bool is_baseline = false;
};

std::string bar_chart(const std::string& title, const std::vector<Bar>& bars);

struct Series {
  std::string name;
  std::map<int, double> values;  // by a count, such as of threads
};

std::string line_chart(const std::string& title, const std::vector<Series>& series);

}  // namespace quartet::pictures
