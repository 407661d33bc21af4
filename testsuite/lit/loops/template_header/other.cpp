#include "matrix.h"

void multiply_twice(const Matrix<double, long long>& a, const std::vector<double>& x,
                    std::vector<double>& y) {
  std::vector<double> between(a.rows);
  multiply(a, x, between);
  multiply(a, between, y);
}
