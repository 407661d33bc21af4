// What a device gets of `slices`. formats_test.cpp checks its results on odd shapes.
#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "quartet/matrix.h"
#include "testsuite/unit/formats/moved_copy.h"

namespace quartet::test {
namespace {

using formats::Coding;

struct Problem {
  std::vector<std::int64_t> offsets = {0};
  std::vector<std::uint32_t> column;
  std::vector<double> values;
  std::int64_t columns = 0;

  std::int64_t rows() const { return std::ssize(offsets) - 1; }
  formats::MatrixView view() const { return {rows(), columns, offsets, column, values.data()}; }
};

// Its values are rounded so that all sums are exact.
Problem generated(const char* name) {
  const Matrix a = load_matrix(name);
  Problem problem = {{a.row.begin(), a.row.end()}, {a.col.begin(), a.col.end()}, a.val, a.columns};
  for (double& value : problem.values) value = std::ldexp(std::round(std::ldexp(value, 30)), -30);
  return problem;
}

struct Source {
  // Stops at a column that is out of range.
  double operator[](long column) const { return elements.at(column); }
  std::vector<double> elements;
};

MovedCopy expect_right_product(const Problem& problem) {
  Source source = {std::vector<double>(problem.columns, NAN)};
  for (const std::uint32_t column : problem.column)
    source.elements[column] = static_cast<int>(column % 13) - 6;
  std::vector<double> wanted(problem.rows());
  for (std::int64_t row = 0; row < problem.rows(); ++row) {
    for (auto entry = problem.offsets[row]; entry < problem.offsets[row + 1]; ++entry)
      wanted[row] += problem.values[entry] * source[problem.column[entry]];
  }
  MovedCopy packed(formats::slices_format(), problem.view(), openmp_team(2));
  EXPECT_TRUE((packed.multiply<PlusTimes, double>(source) == wanted));
  return packed;
}

double bytes_per_entry(const char* name, Coding coding) {
  const Problem problem = generated(name);
  const MovedCopy packed = expect_right_product(problem);
  EXPECT_EQ(packed.coding(), coding) << name;
  return static_cast<double>(packed.bytes()) / static_cast<double>(problem.column.size());
}

TEST(Slices, StencilsNeedNoColumns) {
  EXPECT_LT(bytes_per_entry("stencil27:34", Coding::single), 0.25);
  EXPECT_LT(bytes_per_entry("stencil7:34,distinct", Coding::whole), 9);
}

TEST(Slices, IrregularRowsTakeLessThanCompressedRows) {
  EXPECT_LT(bytes_per_entry("fem:2000", Coding::whole), 11.5);
  EXPECT_LT(bytes_per_entry("rmat:13", Coding::same), 3.5);
}

TEST(Slices, OnlyALargePowerLawGraphHasItsHotColumnsFirst) {
  EXPECT_TRUE(expect_right_product(generated("rmat:17,degree=10,weighted")).is_ranked());
  EXPECT_FALSE(expect_right_product(generated("rmat:13")).is_ranked());
  EXPECT_FALSE(expect_right_product(generated("random:70000")).is_ranked());
}

TEST(Slices, FewValuesGoInATable) {
  Problem problem = generated("random:100000");
  for (std::size_t entry = 0; entry < problem.values.size(); ++entry)
    problem.values[entry] = static_cast<double>(entry % 7);
  EXPECT_EQ(expect_right_product(problem).coding(), Coding::table);
}

// Lengths lie around each limit of the layout, and columns around that of narrow ones.
TEST(Slices, RandomRowsOfEveryLength) {
  constexpr std::array kLengths = {0, 1, 2, 5, 31, 32, 33, 129, 1023, 1024, 1025, 2048, 40000};
  constexpr std::array kSpans = {1U, 40U, 65535U, 65536U, 200000U};
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    Problem problem;
    const std::uint32_t rows = 1 + random() % 150, span = kSpans[trial % kSpans.size()];
    const std::size_t lengths = 1 + random() % kLengths.size();
    problem.columns = span + rows;
    for (std::uint32_t row = 0; row < rows; ++row) {
      if (trial % 2 == 0) problem.column.insert(problem.column.end(), {row + span - 1, row});
      const int length = kLengths[random() % 8 == 0 ? random() % lengths : random() % 2];
      for (int k = 0; k < length; ++k) problem.column.push_back(k < 2 ? k * (span - 1) : random() % span);
      problem.offsets.push_back(std::ssize(problem.column));
    }
    for (std::size_t entry = 0; entry < problem.column.size(); ++entry)
      problem.values.push_back(static_cast<double>(random() % 9));
    SCOPED_TRACE(trial);
    expect_right_product(problem);
  }
}

}  // namespace
}  // namespace quartet::test
