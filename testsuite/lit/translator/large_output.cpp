// An output larger than the cache is stored by streaming, from wherever in a line it starts.
// RUN: %same-output --formats dag --threads 3 %s
#include "../loops/fixture.h"

template <class T>
void multiply(const std::vector<int>& row, const std::vector<int>& col) {
  const int n = static_cast<int>(row.size()) - 1;
  const std::vector<T> x = numbers<T>(n, 1);
  std::vector<T> y(n + 2, 99);
#pragma sparse hold
#pragma sparse forall  // PACKED
  for (int i = 0; i < n; ++i) {
    T s = 0;
    for (int j = row[i]; j < row[i + 1]; ++j) s += x[col[j]];
    y[i + 1] = s;
  }
  digest("y", y);
}

int main() {
  const int n = 5000001;
  std::vector<int> row{0}, col;
  for (int i = 0; i < n; ++i) {
    if (i % 1000 != 0) col.push_back(i - 1);
    row.push_back(static_cast<int>(col.size()));
  }
  multiply<float>(row, col);
  multiply<double>(row, col);
}
