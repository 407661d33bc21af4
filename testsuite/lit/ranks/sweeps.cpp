// Sweeps run on the ranks as a pipeline, and give the bits of the original's order.
// RUN: %same-output --ranks 2,5 --formats auto,regu2d --threads 2 --self-check --program %t %s
// RUN: env QUARTET_REPORT=%t.json %mpirun 2 %t > /dev/null && grep -c 'as a pipeline' %t.json | grep -x 12
#include "../loops/fixture.h"

// The even points come first, so a rank of odd ones can start after a few stages of a rank of even ones.
static Csr two_colours(int half) {
  Csr a;
  a.rows = a.cols = 2 * half;
  for (int i = 0; i < a.rows; ++i, a.end_row()) {
    for (int k = 0; k < 3; ++k) a.add(std::min(i % half + k, half - 1) + (i < half ? half : 0), k - 0.75);
  }
  return a;
}

static void sweep(const Csr& a) {
  const int n = a.rows;
  Vec x = numbers(n, 1), b = numbers(n, 2), pairs = numbers(2 * n, 3);
  int last_positive = -1;
#pragma sparse hold
  for (int step = 0; step < 4; ++step) {
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double sum = b[i];
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum -= a.val[j] * x[a.col[j]];
      x[i] = bounded(sum);
    }
    // The last value is that of the first rank.
#pragma sparse forall
    for (int i = n - 1; i >= 0; --i) {
      double sum = b[i];
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum -= a.val[j] * x[a.col[j]];
      x[i] = bounded(sum);
      if (sum > 0) last_positive = i;
    }
    // Two arrays, of which one is written in pairs and the other not in every row.
#pragma sparse forall
    for (int i = 1; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * (pairs[2 * a.col[j] + 1] + b[a.col[j]]);
      pairs[2 * i] = bounded(sum + x[i]);
      pairs[2 * i + 1] = bounded(sum - x[i]);
      if (sum > 0) b[i] = bounded(sum);
    }
    x.swap(b);
  }
  std::printf("%d\n", last_positive);
  for (const Vec& each : {x, b, pairs}) digest("swept", each);
}

int main() {
  for (const Csr& a : {two_colours(9000), irregular(11001, 11001, 5), stencil(120), stencil(2)}) sweep(a);
}
