#include "testsuite/unit/formats/generated.h"

#include <cmath>

#include "runtime/plans/choice.h"
#include "runtime/simd/buffer.h"
#include "testsuite/unit/formats/shapes.h"

namespace quartet::test {

testing::AssertionResult Generated::is_solved_by(const formats::Packed& packed) const {
  std::vector<double> source(matrix.columns);
  for (int column = 0; column < matrix.columns; ++column) source[column] = 1 + scramble(column) % 1000;
  const simd::Buffer<double> results(matrix.rows + formats::kResultSlack);
  const auto rows = packed.strip_rows();
  for (std::int64_t strip = 0; strip + 1 < std::ssize(rows); ++strip) {
    packed.multiply(strip, source.data(), results.data());
    for (std::int64_t row = rows[strip]; row < rows[strip + 1]; ++row) {
      double sum = 0;
      double magnitude = 0;
      for (int j = matrix.row[row]; j < matrix.row[row + 1]; ++j) {
        sum += matrix.val[j] * source[matrix.col[j]];
        magnitude += std::abs(matrix.val[j] * source[matrix.col[j]]);
      }
      const double result = results[row - rows[strip]];
      if (std::abs(result - sum) <= 1e-14 * magnitude) continue;
      return testing::AssertionFailure() << "row " << row << " is " << result << ", not " << sum;
    }
  }
  return testing::AssertionSuccess();
}

std::string_view chosen_format(const std::string& spec) {
  return detail::choose_format(Generated(spec).view(), 2).name();
}

}  // namespace quartet::test
