// A template in a header, instantiated for float/int and for double/64-bit indices, the latter in two files.
// RUN: %same-output --clang %S
#include "../fixture.h"
#include "matrix.h"

template <class Scalar, class Index>
Matrix<Scalar, Index> convert(const Csr& a) {
  return {a.rows, {a.row.begin(), a.row.end()}, {a.col.begin(), a.col.end()}, {a.val.begin(), a.val.end()}};
}

int main() {
  const Csr a = irregular(4001, 4001, 43);
  const auto narrow = convert<float, int>(a);
  auto wide = convert<double, long long>(a);
  wide.values[100] = 16777217;  // does not fit a float

  std::vector<float> xf = numbers<float>(a.cols, 1), yf(a.rows);
  Vec xd = numbers(a.cols, 2), yd(a.rows);

#pragma sparse hold
  for (int it = 0; it < 4; ++it) {
    multiply(narrow, xf, yf);
    stir(xf, yf);
    multiply(wide, xd, yd);
    stir(xd, yd);
    multiply_twice(wide, xd, yd);
    stir(xd, yd);
  }
  digest("float", xf);
  digest("double", xd);
}
