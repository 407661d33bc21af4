// Where a forall may stand.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s
// RUN: %same-output %s
// RUN: env QUARTET_CXX=%clangxx %qcxx -std=c++17 -Wall -Wextra -Wshadow -Werror -fsyntax-only %s
// RUN: %qcxx -std=c++17 -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Werror -c %s -o %t.o
#include <thread>
#include <tuple>

#include "Inputs/problem.h"

// CHECK-NOT: runs as written

#define FORALL(i, n) _Pragma("sparse forall") for (int i = 0; i < (n); ++i)

// Each of these needs different code from the others.
template <int kWidth, class Index, class Value>
void multiply(const Problem& p, Vec& y) {
  const std::vector<Index> row(p.a.row.begin(), p.a.row.end());
  const std::vector<Value> val(p.a.val.begin(), p.a.val.end());
#pragma sparse forall  // PACKED
  for (Index i = 0; i < static_cast<Index>(p.n / kWidth); ++i) {
    double s = 0;
    for (Index j = row[i]; j < row[i + 1]; ++j) s += val[j] * p.x[p.col[j]];
    y[i * kWidth] += s;
  }
}

template <class T>
void never_instantiated(T& v) {
  FORALL(i, v.size()) v[i] = 0;  // UNREACHED
}

void templates(Problem& p) {
  multiply<1, int, double>(p, p.y);
  multiply<2, int, double>(p, p.y);
  multiply<1, unsigned, float>(p, p.z);
  multiply<1, std::size_t, double>(p, p.z);
}

void lambdas(Problem& p) {
  const double shift = 2;
  const auto term = [&](int j) { return p.val[j] * p.x[p.col[j]] + shift; };
  FORALL(i, p.n) for (int j = p.row[i]; j < p.row[i + 1]; ++j) p.y[i] += term(j);  // THREADED

  const auto scale = [n = p.n](auto& v, auto factor) { FORALL(i, n) v[i] *= factor; };  // DENSE
  scale(p.y, 0.5);
  scale(p.z, -1);
}

void bindings(Problem& p) {
  auto [rows, q_loop] = std::make_tuple(p.n, 0.0);
  FORALL(i, rows) q_loop += p.x[i];  // DENSE
  p.y[0] = q_loop;
}

void placements(Problem& p) {
  if (p.n < 0)
    FORALL(i, p.n) p.y[i] = 0;  // UNREACHED
  else
#pragma sparse forall  // DENSE
#pragma GCC unroll 2
    for (int i = 0; i < p.n; ++i)
#ifdef NEVER
      p.y[i] = 1;
#else
      p.y[i] += 2;
#endif
}

void add_product(const Problem& p, Vec& y) {
  FORALL(i, p.n) for (int j = p.row[i]; j < p.row[i + 1]; ++j) y[i] += p.val[j] * p.x[p.col[j]];  // PACKED
}

void callers(Problem& p) {
  std::thread other([&] { add_product(p, p.z); });
  add_product(p, p.y);
  other.join();
#pragma omp parallel sections
  {
    add_product(p, p.y);
#pragma omp section
    add_product(p, p.z);
  }
}

void openmp(Problem& p) {
  int i, j;
  long count = 0;
  double total = 0, scratch[2];
#pragma omp parallel for private(i, j, scratch) reduction(+ : count) if (p.n > 10) \
    num_threads(p.n > 0 ? 3 : 1)
#pragma sparse forall  // DENSE
  for (i = 0; i < p.n; ++i) {
    for (j = 0; j < 2; ++j) scratch[j] = p.x[i] + j;
    p.y[i] = scratch[0] * scratch[1];
    ++count;
  }
#pragma omp parallel
  {
    double own = 0;
    Vec scratch_of_thread(p.n);
    FORALL(k, p.n) scratch_of_thread[k] = p.x[k];  // SERIAL
#pragma sparse forall                              // DENSE
#pragma omp for reduction(+ : total)
    for (i = 0; i < p.n; ++i) {
      total += p.x[i];
      own += p.y[i];
    }
#pragma omp atomic
    p.z[0] += own;
  }
  std::printf("%ld %g\n", count, total);
}

#define first 1
#define read(e) (2 * (e))
void clashing_macros(Problem& p) { FORALL(i, p.n - first) p.y[i + first] += read(p.x[i]); }  // DENSE

int main() {
  RUN(clashing_macros);
  RUN(templates);
  RUN(lambdas);
  RUN(bindings);
  RUN(placements);
  RUN(callers);
  RUN(openmp);
}
