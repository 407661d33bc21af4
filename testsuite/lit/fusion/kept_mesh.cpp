// A mesh that the plan has kept for a loop alone must not serve it once a follower needs the rows in order.
// RUN: %same-output --formats auto %s
#include <cstdio>
#include <vector>

int main() {
  const int n = 20000;
  std::vector<int> row(n + 1), col(4 * n);
  std::vector<double> x(n, 1), y(n), z(n);
  for (int i = 0; i <= n; ++i) row[i] = 4 * i;
  for (int j = 0; j < 4 * n; ++j) col[j] = j * 7 % n;
#pragma sparse hold distribute(cyclic(3), *)
  for (int step = 0; step < 4; ++step) {
    const int rows = step < 2 ? n - 1 : n;
    int last = -1;
#pragma sparse forall  // THREADED, FUSED
    for (int i = 0; i < n; ++i) {
      double s = 0;
      for (int j = row[i]; j < row[i + 1]; ++j) s = 0.5 * s + x[col[j]];
      y[i] = s;
    }
#pragma sparse forall  // DENSE, FUSED
    for (int i = 0; i < rows; ++i) {
      z[i] = y[i];
      if (i == 4 || i == 6) last = i;
    }
    std::printf("%d\n", last);
  }
}
