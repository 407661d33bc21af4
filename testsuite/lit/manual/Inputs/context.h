// The variables and functions that the manual's fragments take for granted.
#pragma once

#include <quartet/hold.h>
#include <quartet/matrix.h>

#include <cstdio>
#include <numeric>
#include <vector>

using Values = std::vector<double>;

// The vectors are long enough for any matrix that a fragment makes.
constexpr int kRoom = 1'000'000;
const quartet::Matrix matrix = quartet::load_matrix("stencil27:20");
const std::vector<int> row(matrix.row.begin(), matrix.row.end()), col(matrix.col.begin(), matrix.col.end());
const Values val(matrix.val.begin(), matrix.val.end());
const int n = matrix.rows, steps = 3, k = 3, low = 1, high = n - 2, step = 2, loff = 1, roff = 2, stride = 2;
const double rho = 1;
inline Values x(kRoom, 1), y(kRoom), p(kRoom, 2), q(kRoom), r(kRoom, 3);

inline void axpy(double factor, const Values& from, Values& to) {
#pragma sparse forall
  for (int i = 0; i < n; ++i) to[i] += factor * from[i];
}

inline double dot(const Values& one, const Values& other) {
  double sum = 0;
#pragma sparse forall
  for (int i = 0; i < n; ++i) sum += one[i] * other[i];
  return sum;
}

inline void show(const char* page) {
  std::printf("%s:", page);
  for (const Values* vector : {&x, &y, &q, &r})
    std::printf(" %.8g", std::accumulate(vector->begin(), vector->end(), 0.0));
  std::puts("");
}
