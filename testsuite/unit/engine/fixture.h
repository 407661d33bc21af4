// Matrices whose values are small multiples of 1/4, so that sums are exact in any order.
#pragma once

#include <gtest/gtest.h>
#include <omp.h>

#include <algorithm>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "runtime/support/report.h"
#include "runtime/support/settings.h"

namespace quartet::test {

using Vec = std::vector<double>;

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

struct Csr {
  int rows = 0;
  std::vector<int> row{0}, col;
  Vec val;

  void add(int column, double value) {
    col.push_back(column);
    val.push_back(value);
  }
  void end_row() {
    row.push_back(static_cast<int>(col.size()));
    ++rows;
  }
};

// Square, with empty rows, a few long ones, unsorted and repeated columns, stored zeros, and no column that
// is a multiple of 16.
Csr irregular(int rows, unsigned seed);
// An unsymmetric seven-point stencil on a cube.
Csr stencil(int side);
Vec numbers(std::size_t count, unsigned seed);

// The plain loop: y[i] = (A x)[i], reduced to a small integer so that chains of rows stay exact.
void plain_product(const Csr& a, const double* x, double* y);
inline double tame(double sum) { return static_cast<double>(static_cast<long>(4 * sum) % 251); }

// Equal bit for bit, except that all NaNs are alike.
testing::AssertionResult same(const Vec& actual, const Vec& expected);

// Gives each test no plans, default settings, three threads and a report.
class Engine : public testing::Test {
 protected:
  Engine();
  ~Engine() override;

  // Sums a number over this test's report lines that contain `filter`.
  long reported(const std::string& field, const std::string& filter = "") const;

 private:
  int threads_ = omp_get_max_threads();
  std::string report_before_ = detail::report_text();
};

}  // namespace quartet::test
