// The holds and the changes that the translator adds. A change that it missed would stop the program.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s
// RUN: %same-output --packed %s
#include <list>
#include <memory>
#include <numeric>
#include <optional>

#include "../loops/fixture.h"

void multiply(const Csr& a, const double* x, double* y) {
#pragma sparse forall
  for (int i = 0; i < a.rows; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    y[i] = s;
  }
}

void step(const Csr& a, Vec& x) {
  Vec y(a.rows);
  multiply(a, x.data(), y.data());
  stir(x, y);
}

bool double_one(Csr& a, int j) { return (a.val[j] *= 2) != 0; }

// It writes between two runs, inside its caller's hold.
void step_twice(Csr& a, Vec& x) {
  step(a, x);
  a.val[7] += 1;
  step(a, x);
}

void own_matrix(int seed, Vec& x) {
  const Csr a = irregular(3000, 3000, seed);
  for (int it = 0; it < 3; ++it) step(a, x);
}

void visible_writes(Vec& x) {
  Csr a = irregular(3000, 3000, 1), b = irregular(3000, 3000, 2);
  std::vector<Csr> levels{a, b};
  std::vector<double*> pointers{&a.val[5], &a.val[500]};
  double* const before = a.val.data() - 1;
#pragma sparse hold
  for (int it = 0; it < 14; ++it) {
    step(a, x);
    step(levels[1], x);
    double& alias = a.val[100];
    // clang-format off
    switch (it) {
      case 0: alias += 1; break;
      case 1: before[1] = 3; break;
      case 2: for (double* e : pointers) *e += 1; break;
      case 3: std::sort(a.val.rbegin(), a.val.rend()); break;
      case 4: std::memset(a.val.data() + 9, 0, 80); break;
      case 5: if (double_one(a, 12)) step(a, x); break;
      case 6: { const bool is_set = double_one(a, 20); x[0] = is_set; break; }
      case 7: step_twice(a, x); break;
      case 8: for (Csr& level : levels) for (double& e : level.val) e = -e; break;
      case 9: std::swap(a, b); break;
      case 10: a = irregular(3000, 3000, 3); break;
      case 11: a.val.reserve(4 * a.val.size()); break;
      default: std::iota(a.col.begin(), a.col.begin() + 50, 1);
    }
    // clang-format on
  }
}

void ends_of_life(Vec& x) {
#pragma sparse hold
  for (int it = 0; it < 4; ++it) {
    own_matrix(it, x);
    step(irregular(3000, 3000, 10 + it), x);
    const auto owned = std::make_unique<Csr>(irregular(3000, 3000, 20 + it));
    step(*owned, x);
  }

  std::list<Csr> listed;
  std::optional<Csr> maybe;
#pragma sparse hold
  for (int it = 0; it < 24; ++it) {
    if (it % 6 == 0) {
      const Csr& extended = irregular(3000, 3000, it);
      step(extended, x);
    } else if (it % 6 == 1) {
      for (const Csr& each : std::vector{irregular(3000, 3000, it)}) step(each, x);
      for (const Csr copy : {stencil(50), irregular(2500, 2500, it)}) step(copy, x);
    } else if (it % 6 == 2) {
      const auto [bound, number] = std::pair(irregular(3000, 3000, it), it);
      step(bound, x);
    } else if (it % 6 == 3) {
      const Csr* const made = new Csr(irregular(3000, 3000, it));
      step(*made, x);
      // CHECK-DAG: :[[@LINE+1]]:7: {{.*}} for this write: any matrix
      delete made;
    } else if (it % 6 == 4) {
      step(listed.emplace_back(irregular(3000, 3000, it)), x);
      step(listed.back(), x);
      listed.pop_back();
    } else {
      maybe = irregular(3000, 3000, it);
      step(*maybe, x);
      maybe.reset();
    }
  }
}

void slice(int n, const int* row, const int* col, const double* val, const double* x, double* y) {
#pragma sparse forall
  for (int i = 0; i < n; ++i)
    for (int j = row[i]; j < row[i + 1]; ++j) y[i] += val[j] * x[col[j]];
}

// A pointer names its whole array, of which each plan reads a different part.
void named_by_pointer(const Csr& a, const Vec& x) {
  const int half = a.rows / 2, entries = a.row.back();
  Vec both = numbers(2 * entries, 5), y(a.rows);
  void (*volatile const unseen)(Vec&) = [](Vec& v) { stir(v, Vec{1}); };
#pragma sparse hold
  for (int it = 0; it < 3; ++it) {
    slice(half, a.row.data(), a.col.data(), both.data(), x.data(), y.data());
    slice(half, a.row.data() + half, a.col.data(), both.data(), x.data(), y.data() + half);
    slice(a.rows, a.row.data(), a.col.data(), both.data() + entries, x.data(), y.data());
    unseen(both);
#pragma sparse changed(both.data() + 5)
  }
  digest("y", y);
}

// A basis of vectors, as GMRES has, must not count as a change to every matrix.
void basis(const Csr& a, std::vector<Vec>& v, double** w, int n) {
#pragma sparse hold
  for (int k = 1; k < 3; ++k) {
    v[k] = v[k - 1];
    step(a, v[k]);
    // CHECK-DAG: :[[@LINE+1]]:5: {{.*}} for this write: {{.*}} ? quartet::extent(
    for (int i = 0; i < n; ++i) w[k][i] = v[k][i];
  }
}

void proven(const Csr& a, double* x, double* y, int steps) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} added a hold on 'a.row', 'a.val', 'a.col'
  for (int it = 0; it < steps; ++it) {
    multiply(a, x, y);
    for (int i = 0; i < a.rows; ++i) x[i] = bounded(y[i]);
    std::printf("%g\n", x[1]);
  }
}

// CHECK-DAG: inserted 'changed' for this write: quartet::extent(a.val)
// CHECK-DAG: inserted 'changed' at the end of this scope

int main() {
  Vec x = numbers(3000, 1), y(3000);
  visible_writes(x);
  ends_of_life(x);
  digest("x", x);

  Csr a = irregular(3000, 3000, 30);
  std::vector<Vec> v(3, x);
  double* w[] = {nullptr, x.data(), y.data()};
  named_by_pointer(a, x);
  basis(a, v, w, a.rows);
  basis(a, v, nullptr, 0);
  proven(a, x.data(), y.data(), 8);
  // The proof rests on a test at run time, which these fail.
  proven(a, a.val.data(), y.data(), 8);
  proven(a, x.data(), a.val.data() + 100, 8);
  digest("val", a.val);
}
