// An entry loop in another function is packed whatever else that does, and its other callers see no change.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s
// RUN: %same-output --self-check --clang --threads 1,3 %s -- -Wall -Wextra -Wshadow -Werror
#include "Inputs/problem.h"
#include "Inputs/row_helpers.h"

using Helpers = Rows<Csr, Vec>;

void stored_by_helper(Problem& p) {
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) Helpers::add(p.a, p.x, p.y, i);
  const Helpers helpers;
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i)
    if (i % 5 != 0) helpers.set(p.a, p.x, p.z, i);

  for (int i = 0; i < p.n; i += 7) Helpers::add(p.a, p.y, p.z, i);
  std::vector<long> ones(p.n, 1), counts(p.n);
  Rows<Csr, std::vector<long>>::add(p.a, ones, counts, 3);
  p.z[0] = static_cast<double>(counts[3]);
}

constexpr double relaxed_at_compile_time() {
  const int row[] = {0, 1}, col[] = {0};
  const double one[] = {1};
  double best = 5;
  relax(row, col, one, one, 0, best);
  return best;
}
static_assert(relaxed_at_compile_time() < 3);

void through_a_reference(Problem& p) {
  p.x[77] = kNaN;
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    double best = 20;
    relax(p.row, p.col, p.val, p.x.data(), i, best);
    p.y[i] = best;
  }
}

void lambdas(Problem& p) {
  const auto sweep = [&](int i) {
    double s = p.z[i];
    for (int j = p.row[i]; j < p.row[i + 1]; ++j) s += p.val[j] * p.y[p.col[j]];
    p.y[i] = std::fmod(std::floor(s), 17);
  };
#pragma sparse forall  // LEVELS or ORDERED
  for (int i = 0; i < p.n; ++i) sweep(i);
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    [&] {
      for (int j = p.row[i]; j < p.row[i + 1]; ++j) p.z[i] += p.val[j] * p.x[p.col[j]];
    }();
  }
}

void not_packed(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} may call the function with its entry loop more than once
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i) {
    Helpers::add(p.a, p.x, p.y, i);
    Helpers::add(p.a, p.z, p.y, i);
  }
  // Before the loop has started, y[r] is another element.
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i) {
    int r = 0, j;
    for (r = i, j = p.row[i]; j < p.row[i + 1]; ++j) p.y[r] += p.val[j] * p.x[p.col[j]];
  }
}

int main() {
  RUN(stored_by_helper);
  RUN(through_a_reference);
  RUN(lambdas);
  RUN(not_packed);
}
