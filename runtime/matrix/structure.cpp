#include "runtime/matrix/structure.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <unordered_set>
#include <utility>

#include "runtime/matrix/values.h"

namespace quartet::matrix {
namespace {

void measure_rows(const Matrix& matrix, Structure& structure) {
  if (matrix.rows == 0) return;
  structure.shortest_row = matrix.entries();
  structure.mean_row = static_cast<double>(matrix.entries()) / matrix.rows;
  double squares = 0;
  for (int i = 0; i < matrix.rows; ++i) {
    const int length = matrix.row[i + 1] - matrix.row[i];
    structure.shortest_row = std::min(structure.shortest_row, length);
    structure.longest_row = std::max(structure.longest_row, length);
    structure.empty_rows += length == 0;
    squares += (length - structure.mean_row) * (length - structure.mean_row);
  }
  structure.row_deviation = std::sqrt(squares / matrix.rows);
}

void measure_entries(const Matrix& matrix, Structure& structure) {
  std::vector<bool> in_use(matrix.columns);
  long double sum = 0;
  for (int i = 0; i < matrix.rows; ++i) {
    for (int j = matrix.row[i]; j < matrix.row[i + 1]; ++j) {
      const int column = matrix.col[j];
      in_use[column] = true;
      structure.lower_bandwidth = std::max(structure.lower_bandwidth, i - column);
      structure.upper_bandwidth = std::max(structure.upper_bandwidth, column - i);
      structure.duplicates += j > matrix.row[i] && column == matrix.col[j - 1];
      structure.stored_zeros += matrix.val[j] == 0 && imaginary_part(matrix, j) == 0;
      sum += matrix.val[j];
    }
  }
  structure.empty_columns = static_cast<int>(std::count(in_use.begin(), in_use.end(), false));
  structure.sum = static_cast<double>(sum);
}

// As the rows go by in order, the entries of column c arrive in the order in which row c lists their mirrors.
std::string_view find_symmetry(const Matrix& matrix) {
  if (matrix.rows != matrix.columns) return "general";
  std::vector<int> next_mirror = matrix.row;
  bool real_same = true;
  bool real_negated = true;
  bool imaginary_same = true;
  bool imaginary_negated = true;
  for (int i = 0; i < matrix.rows; ++i) {
    for (int j = matrix.row[i]; j < matrix.row[i + 1]; ++j) {
      const int column = matrix.col[j];
      const int mirror = next_mirror[column]++;
      if (mirror == matrix.row[column + 1] || matrix.col[mirror] != i) return "general";
      real_same &= are_alike(matrix.val[j], matrix.val[mirror]);
      real_negated &= are_alike(matrix.val[j], -matrix.val[mirror]);
      imaginary_same &= are_alike(imaginary_part(matrix, j), imaginary_part(matrix, mirror));
      imaginary_negated &= are_alike(imaginary_part(matrix, j), -imaginary_part(matrix, mirror));
    }
  }
  if (real_same && imaginary_same) return "symmetric";
  if (real_same && imaginary_negated) return "hermitian";
  return real_negated && imaginary_negated ? "skew-symmetric" : "structurally symmetric";
}

std::optional<int> count_distinct_values(const Matrix& matrix) {
  using Bits = std::pair<std::uint64_t, std::uint64_t>;
  const auto hash = [](const Bits& bits) { return bits.first ^ std::rotl(bits.second, 29); };
  std::unordered_set<Bits, decltype(hash)> seen;
  for (int j = 0; j < matrix.entries(); ++j) {
    seen.insert({std::bit_cast<std::uint64_t>(matrix.val[j]),
                 std::bit_cast<std::uint64_t>(imaginary_part(matrix, j))});
    if (seen.size() > kMaxDistinctValues) return std::nullopt;
  }
  return static_cast<int>(seen.size());
}

}  // namespace

Structure measure_structure(const Matrix& matrix) {
  Structure structure;
  measure_rows(matrix, structure);
  measure_entries(matrix, structure);
  structure.symmetry = find_symmetry(matrix);
  structure.distinct_values = count_distinct_values(matrix);
  return structure;
}

}  // namespace quartet::matrix
