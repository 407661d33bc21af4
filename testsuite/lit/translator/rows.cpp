// Ways of writing the rows.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s
// RUN: %same-output %s
#include <cstddef>
#include <list>

#include "Inputs/problem.h"

#define ROW_PRODUCT(i) \
  double s = 0;        \
  for (int j = p.row[i]; j < p.row[(i) + 1]; ++j) s += p.val[j] * p.x[p.col[j]]

void downward(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = p.n - 1; i >= 0; i -= 3) {
    ROW_PRODUCT(i);
    p.y[i] = s;
  }
}

void unsigned_downward(Problem& p) {
  std::size_t i = 77;
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (i = p.n; i-- > 0;) {
    ROW_PRODUCT(i);
    p.y[i] = s;
  }
  std::printf("%zu\n", i);
}

void narrow_counters(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (unsigned i = 0; i + 1 < static_cast<unsigned>(p.n); ++i) {
    ROW_PRODUCT(i);
    p.y[i + 1] = s;
  }
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (short i = 5; i != 6005; i += 2) {
    ROW_PRODUCT(i);
    p.z[i] = s;
  }
  // This one ends by wrapping around.
#pragma sparse forall  // AS WRITTEN
  for (unsigned i = p.n - 1; i < static_cast<unsigned>(p.n); --i) p.z[i] += i;
}

void advancing_output(Problem& p) {
  double* out = p.y.data();
  const int* bounds = p.row;
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int left = p.n; left > 0; --left, ++bounds) {
    double s = 0;
    for (int j = bounds[0]; j < bounds[1]; ++j) s += p.val[j] * p.x[p.col[j]];
    *out++ = s;
  }
  std::printf("%td %td\n", out - p.y.data(), bounds - p.row);
}

void listed_rows(Problem& p) {
  std::vector<int> listed;
  for (int k = 0; k < p.n; k += 2) listed.push_back(k * 77 % p.n);
  const auto add_rows = [&] {
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // ORDERED
    for (const int i : listed) {
      ROW_PRODUCT(i);
      p.y[i] = 0.5 * p.y[i] + s;
    }
  };
  add_rows();
  listed.back() = listed.front();  // now a row repeats
  add_rows();
  std::reverse(listed.begin(), listed.end());
  add_rows();
}

void iterators(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} dense vector loop
#pragma sparse forall  // DENSE
  for (auto it = p.y.begin(), from = p.x.begin(); it != p.y.end(); ++it, ++from) *it += *from;
// CHECK: :[[@LINE+1]]:{{.*}} dense vector loop
#pragma sparse forall  // DENSE
  for (double& e : p.z) e = bounded(e + 1);
}

struct Vertices {
  struct Iterator {
    int vertex;
    int operator*() const { return vertex; }
    Iterator& operator++() { return ++vertex, *this; }
    bool operator!=(const Iterator& other) const { return vertex != other.vertex; }
  };
  int count;
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count}; }
};

void counting_range(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (const int i : Vertices{p.n}) {
    ROW_PRODUCT(i);
    p.y[i] = s;
  }
}

void changing_mask(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i)
    if (p.x[i] > 0) {
      ROW_PRODUCT(i);
      p.y[i] = s;
    }
}

void uncounted(Problem& p) {
  const std::list<int> rows{3, 1, 4};
// CHECK: :[[@LINE+1]]:{{.*}} runs as written: its condition is not a fixed bound on a counter
#pragma sparse forall  // AS WRITTEN
  for (const int i : rows) p.y[i] += 1;
// CHECK: :[[@LINE+1]]:{{.*}} runs as written: its condition is not a fixed bound on a counter
#pragma sparse forall  // AS WRITTEN
  for (int i = 1; i < p.n; i *= 2) p.y[i] += 1;
}

void bound_is_overwritten(Problem& p) {
  std::vector<int> counts(p.n, p.n);
  const int& n = counts[4000];
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < n; ++i) counts[i] = 0;
  digest("counts", counts);
}

// Nothing reads the variable but the next run's first clause.
void resumed(Problem& p) {
  int start = 0;
  for (int pass = 1; pass < 4; ++pass) {
// CHECK: :[[@LINE+1]]:{{.*}} 'start' keeps its last value
#pragma sparse forall  // DENSE
    for (int i = start; i < p.n; ++i) {
      p.y[i] += 1;
      if (i == 100 * pass) start = i;
    }
  }
}

int main() {
  RUN(downward);
  RUN(unsigned_downward);
  RUN(narrow_counters);
  RUN(advancing_output);
  RUN(listed_rows);
  RUN(iterators);
  RUN(counting_range);
  RUN(changing_mask);
  RUN(uncounted);
  RUN(bound_is_overwritten);
  RUN(resumed);
}
