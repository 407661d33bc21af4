// The generators, and the measures of structure by which they are checked.
#include <algorithm>
#include <cmath>

#include "runtime/matrix/structure.h"
#include "testsuite/unit/matrix/support.h"

namespace quartet::test {
namespace {

matrix::Structure structure_of(const std::string& spec) {
  return matrix::measure_structure(load_matrix(spec));
}

// By Cholesky's method on a dense copy of the lower triangle.
bool is_positive_definite(const Matrix& matrix) {
  std::vector<std::vector<double>> factor(matrix.rows, std::vector<double>(matrix.rows));
  for (int i = 0; i < matrix.rows; ++i) {
    std::vector<double>& row = factor[i];
    for (int j = matrix.row[i]; j < matrix.row[i + 1]; ++j) row[matrix.col[j]] += matrix.val[j];
    for (int j = 0; j <= i; ++j) {
      for (int k = 0; k < j; ++k) row[j] -= row[k] * factor[j][k];
      row[j] = j < i ? row[j] / factor[j][j] : std::sqrt(row[j]);
    }
    if (!(row[i] > 1e-4)) return false;
  }
  return true;
}

TEST(Structure, CountsWhatAMatrixHolds) {
  const matrix::Structure found = matrix::measure_structure({.rows = 3,
                                                             .columns = 5,
                                                             .row = {0, 3, 3, 6},
                                                             .col = {0, 3, 3, 0, 1, 3},
                                                             .val = {2, 0, -0.0, 2, 1, 2},
                                                             .imag = {}});
  EXPECT_EQ(found.shortest_row, 0);
  EXPECT_EQ(found.longest_row, 3);
  EXPECT_EQ(found.mean_row, 2);
  EXPECT_DOUBLE_EQ(found.row_deviation, std::sqrt(2));
  EXPECT_EQ(found.empty_rows, 1);
  EXPECT_EQ(found.empty_columns, 2);
  EXPECT_EQ(found.lower_bandwidth, 2);
  EXPECT_EQ(found.upper_bandwidth, 3);
  EXPECT_EQ(found.stored_zeros, 2);
  EXPECT_EQ(found.duplicates, 1);
  EXPECT_EQ(found.distinct_values, 4);
  EXPECT_EQ(found.sum, 7);
  EXPECT_EQ(structure_of("stencil7:25,distinct").distinct_values, std::nullopt);
}

TEST(Structure, NamesTheSymmetry) {
  const auto symmetry = [](const std::vector<int>& col, const std::vector<double>& val,
                           const std::vector<double>& imag) {
    return matrix::measure_structure({2, 2, {0, 1, 2}, col, val, imag}).symmetry;
  };
  EXPECT_EQ(symmetry({1, 0}, {NAN, NAN}, {}), "symmetric");
  EXPECT_EQ(symmetry({1, 0}, {3, 3}, {1, -1}), "hermitian");
  EXPECT_EQ(symmetry({1, 0}, {3, -3}, {}), "skew-symmetric");
  EXPECT_EQ(symmetry({1, 0}, {3, 3}, {1, 2}), "structurally symmetric");
  EXPECT_EQ(symmetry({1, 1}, {3, 3}, {}), "general");
}

TEST(Generators, StencilsAreTheTextbookOnes) {
  expect_outcome("stencil5:2",
                 "4x4 (1,1)=4 (1,2)=-1 (1,3)=-1 (2,1)=-1 (2,2)=4 (2,4)=-1 "
                 "(3,1)=-1 (3,3)=4 (3,4)=-1 (4,2)=-1 (4,3)=-1 (4,4)=4");
  expect_outcome("stencil27:1", "1x1 (1,1)=26");
  EXPECT_EQ(load_matrix("stencil7:10").entries(), 7 * 1000 - 6 * 100);
  EXPECT_EQ(load_matrix("stencil27:10").entries(), 28 * 28 * 28);
}

TEST(Generators, OptionsSetTheValues) {
  EXPECT_EQ(structure_of("stencil7:10").distinct_values, 2);
  EXPECT_EQ(structure_of("stencil7:10,distinct").distinct_values, 6400);
  EXPECT_EQ(structure_of("stencil7:10,variable").distinct_values, 1000 + 5400 / 2);
  // Within each layer and between them, and the diagonals inside each and on either side of their border.
  EXPECT_EQ(structure_of("stencil7:10,layers=2").distinct_values, 3 + 4);
  EXPECT_EQ(structure_of("rmat:8").distinct_values, 1);
  EXPECT_EQ(structure_of("rmat:8,weighted").distinct_values, load_matrix("rmat:8").entries());
  EXPECT_EQ(structure_of("geometric:500,unweighted").distinct_values, 1);
  EXPECT_EQ(structure_of("fem:100,unsymmetric").symmetry, "structurally symmetric");
  EXPECT_EQ(structure_of("rmat:8,weighted,symmetric").symmetry, "symmetric");
  EXPECT_EQ(structure_of("geometric:5000").symmetry, "symmetric");
}

TEST(Generators, SymmetricOperatorsArePositiveDefinite) {
  for (const char* spec : {"stencil5:12", "stencil5:12,layered", "stencil7:5,variable", "stencil27:5,layered",
                           "stencil27:2,variable", "fem:1", "fem:70", "fem:150,block=1,degree=1"}) {
    EXPECT_EQ(structure_of(spec).symmetry, "symmetric") << spec;
    EXPECT_TRUE(is_positive_definite(load_matrix(spec))) << spec;
  }
}

TEST(Generators, HaveTheirFamilysShape) {
  const matrix::Structure mesh = structure_of("fem:5000");
  EXPECT_NEAR(mesh.mean_row, 3 * 14, 4);
  EXPECT_LT(mesh.upper_bandwidth, 3 * 5000 / 4);
  const matrix::Structure roads = structure_of("geometric:50000");
  EXPECT_NEAR(roads.mean_row, 4, 0.1);
  EXPECT_LT(roads.upper_bandwidth, 50'000 / 4);
  const matrix::Structure power_law = structure_of("rmat:12");
  EXPECT_GT(power_law.longest_row, 40 * power_law.mean_row);
  EXPECT_NEAR(structure_of("random:2000,columns=500,density=0.1").mean_row, 50, 1);
  EXPECT_EQ(load_matrix("random:30,density=1").entries(), 900);
}

TEST(Generators, DependOnTheSeedAlone) {
  for (const std::string spec :
       {"stencil7:14,variable", "fem:1200", "geometric:3000", "rmat:13,weighted", "random:3000"}) {
    SCOPED_TRACE(spec);
    const Matrix matrix = load_matrix(spec, Team());
    EXPECT_TRUE(identical(matrix, load_matrix(spec + ",seed=1", openmp_team(3))));
    EXPECT_FALSE(identical(matrix, load_matrix(spec + ",seed=2")));
    EXPECT_EQ(matrix::measure_structure(matrix).duplicates, 0);
    for (int i = 0; i < matrix.rows; ++i)
      ASSERT_TRUE(std::is_sorted(matrix.col.begin() + matrix.row[i], matrix.col.begin() + matrix.row[i + 1]));
  }
}

TEST(Generators, RefuseBadSpecs) {
  for (const Case& each : std::initializer_list<Case>{
           {"stencil9:10", ": no such file or generator; the generators are stencil5:SIDE"},
           {"rmat", ": no such file or generator"},
           {"rmat:", ": the size is missing"},
           {"rmat:0", ": the size must be from 1 to"},
           {"fem:many", ": the size 'many' is not a number"},
           {"rmat:4,heavy", ": unknown option 'heavy'; this generator takes: weighted"},
           {"rmat:4,seed", ": unknown option 'seed'"},
           {"rmat:4,weighted=0", ": unknown option 'weighted=0'"},
           {"rmat:4,seed=1,seed=2", ": the option 'seed' is given twice"},
           {"random:4,density=nan", ": the density must be above 0 and at most 1"},
           {"stencil5:4,variable,layered", ": choose only one of"},
           {"stencil7:2000000000", ": too many rows"},
           {"stencil27:500", ": too many entries"},
           {"rmat:2000000000", ": too many rows"},
           {"rmat:28", ": too many entries"},
           {"fem:1e8", ": too many entries"},
           {"geometric:1e9", ": too many entries"},
           {"random:1e6,density=0.5", ": too many entries"}})
    expect_outcome(each.input, each.outcome);
}

}  // namespace
}  // namespace quartet::test
