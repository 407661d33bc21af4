// What one instantiation of a helper writes must not cost another its packed copy.
// RUN: %same-output --formats regu2d --threads 2 --require runs=12,packed_runs=12,packs=1,refreshes=0 %s
#include "../loops/fixture.h"

template <class Work>
void repeat(const Work& work) {
  for (int round = 0; round < 12; ++round) work();
}

int main() {
  const Csr a = irregular(3000, 3000, 30);
  Vec x = numbers(3000, 1), y(3000), other(3000);
#pragma sparse hold
  {
    repeat([&] { other[0] += 1; });
    repeat([&] {
#pragma sparse forall  // PACKED
      for (int i = 0; i < a.rows; ++i) {
        double s = 0;
        for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
        y[i] += s;
      }
    });
  }
  digest("y", y);
  digest("other", other);
}
