// Compensated sums run on threads and lanes, and keep terms that a plain sum would round away.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s
// RUN: %same-output --formats auto --clang %s -- -Wall -Wextra -Werror
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

using Vec = std::vector<float>;

// Kahan's bound is two roundings of the whole. A plain sum is off by thousands.
void expect_close(double sum, double exact) {
  if (std::fabs(sum - exact) > 0x1p-23 * exact) std::abort();
}

void kahan(const Vec& x, int n) {
  float s = 0, c = 0;
// CHECK: :[[@LINE+1]]:{{.*}} threaded and vectorised: {{.*}} rounding error in 'c'; compensated sum in 's'
#pragma sparse forall  // DENSE
  for (int i = 0; i < n; ++i) {
    const float d = x[i] - c, t = s + d;
    c = (t - s) - d;
    s = t;
  }
  expect_close(s, std::accumulate(x.begin(), x.end(), 0.0));
}

void masked_with_other_sign(const Vec& x, int n) {
  float c = 0.5, s = 0x1p24;
#pragma sparse forall  // DENSE
  for (int i = 0; i < n; ++i) {
    if (i % 2 == 1) continue;
    const float before = s, term = x[i] + c;
    s = before + term;
    c = (before - s) + term;
  }
  double exact = 0x1p24 + 0.5;
  for (int i = 0; i < n; i += 2) exact += x[i];
  expect_close(s, exact);
}

void neumaier(const Vec& x, int n) {
  float s = 0, c = 0;
#pragma sparse forall  // DENSE
  for (int i = 0; i < n; ++i) {
    const float t = s + x[i];
    if (std::fabs(s) >= std::fabs(x[i]))
      c += (s - t) + x[i];
    else
      c += (x[i] - t) + s;
    s = t;
  }
  std::printf("%.1f\n", double{s} + c);
}

void lookalikes(Vec& x, int n) {
  float s = 0, c = 0;
  // The error has the wrong sign.
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < n; ++i) {
    const float d = x[i] + c, t = s + d;
    c = (t - s) - d;
    s = t;
  }
  // What is carried is not the error of the sum.
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < n; ++i) {
    const float v = x[i] + c, whole = (v + 0x1p23F) - 0x1p23F;
    c = v - whole;
    s += whole;
  }
  // Rows see the running total.
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < n; ++i) {
    const float d = x[i] - c, t = s + d;
    c = (t - s) - d;
    x[i] = s = t;
  }
  std::printf("%.1f %.1f\n", s, x[n / 2]);
}

int main() {
  // Each lane of each thread meets large terms, after which halves do not count in a plain sum.
  const int n = 20006;
  Vec x(n, 0.5);
  for (int i = 0; i < n; i += 5000)
    for (int lane = 0; lane < 32 && i + lane < n; ++lane)
      x[i + lane] = 0x1p24F + 2 * static_cast<float>(lane);
  for (int i = 0; i < n; i += 5000) x[i] = 0.5;
  kahan(x, n);
  masked_with_other_sign(x, n);
  neumaier(x, n);
  lookalikes(x, n);
}
