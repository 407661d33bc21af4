// Parameter packs, counters of unusual types, and bodies that are hard to put in a lambda.
// RUN: %quartet translate --explain %s -o %t.cpp -- -std=c++20 2>&1 | FileCheck %s
// RUN: %same-output --formats regu2d --threads 3 %s -- -std=c++20
// RUN: %qcxx --cxx=%clangxx -std=c++20 -w -fsyntax-only %s
#include <cstddef>
#include <utility>

#include "Inputs/problem.h"

template <class... Vectors>
void add_all(int n, double* y, const Vectors&... x) {
// CHECK-DAG: :[[@LINE+1]]:{{.*}} dense vector loop
#pragma sparse forall  // DENSE, CONFLICT
  for (int i = 0; i < n; ++i) y[i] += (x[i] + ... + 0);
}

double second(int, double, double b) { return b; }

void expanded_arguments(Problem& p, auto*... x) {
  [&p, ... own = x] {
// CHECK-DAG: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
    for (int i = 0; i < p.n; ++i) {
      double s = sizeof...(own);
      for (int j = p.row[i]; j < p.row[i + 1]; ++j) s += p.val[j] * second(i, own[p.col[j]]...);
      p.y[i] = s;
    }
  }();
}

// One piece of text stands for several totals.
void dot_products(Problem& p, auto*... total) {
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs as written: every row writes the same element
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i) ((*total += p.x[i]), ...);
}

void one_loop_each(int n, auto*... y) {
  (
      [&] {
// CHECK-DAG: :[[@LINE+1]]:{{.*}} dense vector loop
#pragma sparse forall  // DENSE
        for (int i = 0; i < n; ++i) y[i] += i;
      }(),
      ...);
}

void packs(Problem& p) {
  add_all(p.n, p.y.data());
  add_all(p.n, p.y.data(), p.x, p.z.data());
  add_all(p.n - 1, p.y.data() + 1, p.x, p.y.data());
  expanded_arguments(p, p.z.data(), p.x.data());
  dot_products(p, &p.z[0], &p.z[1]);
  one_loop_each(p.n, p.y.data(), p.z.data());
}

enum class Node : short { first, last = 12000 };
Node& operator++(Node& node) { return node = Node(int(node) + 1); }

// Its += counts in other steps than its ++.
struct Strided {
  const int stride;
  int at;
  void operator++(int) { at += stride; }
  void operator+=(long k) { at += k; }
};

struct Unique {
  int at = 0;
  Unique() = default;
  Unique(Unique&&) = default;
  void operator++() { ++at; }
};

void counters(Problem& p) {
  Node node, other = Node::first;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} dense vector loop
#pragma sparse forall  // DENSE
  for (node = Node::first; node != Node::last; ++node, ++other) p.y[int(node)] += int(other);
  Strided s{2, 1};
// CHECK-DAG: :[[@LINE+1]]:{{.*}} dense vector loop
#pragma sparse forall  // SERIAL
  for (; s.at < p.n; s++) p.y[s.at] += s.stride;
  std::printf("%d %d %d\n", int(node), int(other), s.at);
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs as written: its header changes 'u' irregularly
#pragma sparse forall  // AS WRITTEN
  for (Unique u; u.at < p.n; ++u) p.y[u.at] += 1;
  int k = 0;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs as written: its header changes 'k' irregularly
#pragma sparse forall  // AS WRITTEN
  for (int& i = k; i < p.n; ++i) p.y[i] += 1;

  const unsigned long first = (1UL << 63) - p.n / 2;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} dense vector loop
#pragma sparse forall  // DENSE
  for (unsigned long i = first; i + 1 < first + p.n; ++i) p.z[i - first] += i % 7;
}

class NoAddress {
 public:
  explicit NoAddress(double* data) : data_(data) {}
  void operator&() const = delete;
  double& operator[](int i) const { return data_[i]; }

 private:
  double* data_;
};

template <class T>
int ways_out(Problem& p) {
// CHECK-DAG: :[[@LINE+1]]:{{.*}} dense vector loop
#pragma sparse forall  // DENSE
  for (int i = 0; i < p.n; ++i) {
    if (sizeof(T) == 1) break;
    p.y[i] += 1;
  }
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs as written: it has a way out
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i) {
    if constexpr (sizeof(T) == 1) return i;
    p.z[i] += 1;
  }
  return 0;
}

void bodies(Problem& p) {
  const NoAddress y(p.y.data());
  double total = 0;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} dense vector loop; sum in 'total'
#pragma sparse forall  // DENSE
  for (int i = 0; i < p.n; ++i) {
    decltype(total) copy = y[i];
    total += copy *= 2;
  }
  union {
    int whole = 2;
    float part;
  };
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs as written: generated code cannot share an anonymous union
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i) p.y[i] += whole;
  struct Bits {
    int low : 4, high : 4;
  };
  auto [low, high] = Bits{1, 2};
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs as written: generated code cannot share a structured binding of a bit-field
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i) p.y[i] += low + high;
  Unique last;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs as written: the last value of 'last' cannot be tracked
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i) p.z[i] = last.at = i;
  std::printf("%g %d %d\n", total, last.at, ways_out<int>(p));
}

int main() {
  RUN(packs);
  RUN(counters);
  RUN(bodies);
}
