// Another file changes first the values and then the pattern inside a hold, and changed announces each.
// RUN: %same-output --sanitize %S
#include "../fixture.h"

void add_to_diagonal(Csr& a, double amount);
void move_entries(Csr& a);

static void solve(const Csr& a, Vec& x) {
  Vec y(a.rows);
  for (int it = 0; it < 3; ++it) {
#pragma sparse forall  // PACKED
    for (int i = 0; i < a.rows; ++i) {
      double s = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
      y[i] = s;
    }
    stir(x, y);
  }
  digest("x", x);
}

int main() {
  Csr a = irregular(6007, 6007, 127);
  const double* values = a.val.data();
  Vec x = numbers(a.cols, 1);

#pragma sparse changed

#pragma sparse hold
  {
    solve(a, x);
    add_to_diagonal(a, 1.5);
#pragma sparse changed(values)
    solve(a, x);
    move_entries(a);
#pragma sparse changed
    solve(a, x);
  }
  digest("values", Vec(values, values + a.val.size()));
}
