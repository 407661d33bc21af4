// Loops that read the same bytes as different types share no copy.
// RUN: %same-output --formats regu2d --threads 2 %s
#include "../loops/fixture.h"

template <class Value>
void multiply(const Csr& a, const Value* val, const Vec& x) {
  Vec y(a.rows);
  for (int step = 0; step < 4; ++step) {
#pragma sparse forall  // PACKED
    for (int i = 0; i < a.rows; ++i) {
      double s = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += val[j] * x[a.col[j]];
      y[i] = s;
    }
  }
  digest("y", y);
}

int main() {
  const Csr a = stencil(70);
  const Vec x = numbers(a.rows, 1);
  std::vector<int> storage(a.val.size(), -3);
  multiply(a, storage.data(), x);
  multiply(a, reinterpret_cast<const unsigned*>(storage.data()), x);
  multiply(a, reinterpret_cast<const unsigned char*>(storage.data()), x);
}
