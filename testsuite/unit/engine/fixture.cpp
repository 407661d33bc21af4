#include "testsuite/unit/engine/fixture.h"

#include <bit>
#include <cmath>
#include <sstream>

#include "runtime/plans/plan_table.h"

namespace quartet::test {
namespace {

long sum_field(const std::string& report, const std::string& field, const std::string& filter) {
  const std::string label = '"' + field + "\":";
  std::istringstream lines(report);
  long sum = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.find(filter) != std::string::npos)
      sum += std::stol(line.substr(line.find(label) + label.size()));
  }
  return sum;
}

}  // namespace

Csr irregular(int rows, unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  Csr a;
  for (int i = 0; i < rows; ++i) {
    const int length = i % 1000 == 501 ? 300 : below(13);
    for (int k = 0; k < length; ++k) {
      const int column = below(3) == 0 ? below(rows) : (i + below(10)) % rows;
      if (column % 16 != 0) a.add(column, (below(17) - 8) / 4.0);
    }
    a.end_row();
  }
  return a;
}

Csr stencil(int side) {
  Csr a;
  for (int i = 0; i < side * side * side; ++i) {
    for (const int stride : {side * side, side, 1}) {
      if (i / stride % side > 0) a.add(i - stride, -1.25);
    }
    a.add(i, 4);
    for (const int stride : {1, side, side * side}) {
      if (i / stride % side < side - 1) a.add(i + stride, -0.75);
    }
    a.end_row();
  }
  return a;
}

Vec numbers(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  Vec made(count);
  for (double& number : made) number = static_cast<int>(random() % 101) - 50;
  return made;
}

void plain_product(const Csr& a, const double* x, double* y) {
  for (int i = 0; i < a.rows; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    y[i] = tame(s);
  }
}

testing::AssertionResult same(const Vec& actual, const Vec& expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t k = 0; k < actual.size(); ++k) {
    if (std::bit_cast<long>(actual[k]) == std::bit_cast<long>(expected[k])) continue;
    if (std::isnan(actual[k]) && std::isnan(expected[k])) continue;
    return testing::AssertionFailure() << "element " << k << " is " << actual[k] << ", not " << expected[k];
  }
  return testing::AssertionSuccess();
}

Engine::Engine() {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  detail::drop_all_plans();
  detail::settings() = {};
  detail::settings().report = "/dev/null";
  omp_set_num_threads(3);
}

Engine::~Engine() {
  detail::settings() = {};
  omp_set_num_threads(threads_);
}

long Engine::reported(const std::string& field, const std::string& filter) const {
  return sum_field(detail::report_text(), field, filter) - sum_field(report_before_, field, filter);
}

}  // namespace quartet::test
