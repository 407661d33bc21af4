// Each kind of loop gives the plain answer on ranks, inside a region, where its vectors stay spread.
// RUN: %same-output --ranks 1,2,3,4,6 --formats auto --threads 2 --parallel --require ranks=N %s
// RUN: %qcxx --mpi --explain -O0 -Wall -Wextra -Werror %s -o %t 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: env QUARTET_FORMAT=regu2d QUARTET_CHECK=1 QUARTET_REPORT=%t.json %mpirun 3 %t > /dev/null
// RUN: FileCheck %s < %t.json
#include <complex>
#ifdef _QUARTET
#include <quartet/ranks.h>
using quartet::is_root;
#else
static bool is_root() { return true; }
#endif

#include "../loops/fixture.h"

constexpr int kSteps = 6;

static void gathers(const Csr& a) {
  const int n = a.rows;
  Vec x = numbers(n, 1), y(n), z(n + 2);
  double dot = 0.5, largest = -1;
  int last_positive = -1;
  const bool keeps_history = is_root();
  Vec history;
#pragma sparse hold
  for (int step = 0; step < kSteps; ++step) {
    // CHECK-DAG: "line":[[#@LINE+2]],{{.*}}"format":"regu2d",{{.*}}"ranks":3,
    // WHY: kinds.cpp:[[#@LINE+1]]:{{.*}}Is split over the ranks
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
      y[i] = sum;
      dot += sum * x[i];
      largest = std::max(largest, sum);
      if (sum > 100) last_positive = i;
    }
    // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"ranks":3,
#pragma sparse forall
    for (int i = 0; i < n; ++i) z[i + 1] = bounded((i > 0 ? y[i - 1] : 0) + (i + 1 < n ? y[i + 1] : 0));
    double* out = x.data();
    // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"ranks":3,
#pragma sparse forall
    for (int i = n; i > 0; --i) *out++ = z[i];
    if (step == 2) std::printf("%g\n", x[n / 2]);
    // Only the root announces this change.
    if (keeps_history && step == 3) history.push_back(dot);
  }
  std::printf("%.4f %.4f %d\n", dot, largest, last_positive);
  digest("gathers", x);
  digest("history", history);
}

// The root is alone for a while, and reads what other ranks have written.
static void root_alone(int n) {
  std::vector<Vec> kept(2, numbers(n, 5));
  Vec x = numbers(n, 1), y(n);
  std::FILE* const log = is_root() ? stdout : nullptr;
  for (int step = 0;; ++step) {
#pragma sparse forall
    for (int i = 0; i < n; ++i) y[i] = bounded(x[i] + x[n - 1 - i] + 1);
#pragma sparse forall
    for (int i = 0; i < n; ++i) x[i] = bounded(y[i] + i);
    if (step == kSteps) {
      if (!is_root()) break;
      std::printf("%g\n", x[n - 1]);
      break;
    }
    if (!is_root()) continue;
    std::printf("%g\n", x[n - 2]);
  }
  for (int step = 0; step < kSteps; ++step) {
    double* const out = kept[step % 2].data();
#pragma sparse forall
    for (int i = 0; i < n; ++i) out[i] += x[i];
    if (log != nullptr) std::fprintf(log, "%g\n", kept[step % 2][n - 1]);
  }
}

// Of zeros with both signs, the first must win.
static void scatters(const Csr& a) {
  const int n = a.rows;
  Vec x = numbers(n, 2), y(n), least(n, 1);
#pragma sparse hold
  for (int step = 0; step < kSteps; ++step) {
    // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"ranks":3,
#pragma sparse forall
    for (int c = 0; c < n; ++c)
      for (int j = a.row[c]; j < a.row[c + 1]; ++j) y[a.col[j]] += a.val[j] * x[c];
    // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"ranks":3,
#pragma sparse forall
    for (int c = 0; c < n; ++c)
      for (int j = a.row[c]; j < a.row[c + 1]; ++j) least[a.col[j]] = std::min(least[a.col[j]], 0 * y[c]);
#pragma sparse forall
    for (int i = 0; i < n; ++i) x[i] = bounded(y[i] + std::copysign(1, least[i]));
  }
  digest("scatters", x);
}

struct Node {
  double value;
  const Node* self;
};

// Only the values may travel: a pointer means nothing to another rank.
static void odd_writes(int n, const double* x, double* masked) {
  std::vector<Node> nodes(n);
  for (Node& node : nodes) node = {0, &node};
  std::vector<int> listed;
  for (int i = 0; i < n; i += 3) listed.push_back(i * 7 % n);
  const int count = static_cast<int>(listed.size());
  Vec triples(3 * n), picked(n);
  std::vector<const double*> places(n);
  std::complex<double> total = 1;
  for (int step = 0; step < kSteps; ++step) {
    // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"ranks":3,
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      nodes[i].value += x[i];
      triples[3 * i] = x[i] + step;
      triples[3 * i + 2] = picked[i];
      triples[3 * i + 1] = -x[i];
      total += std::complex<double>(x[i], picked[i]);
    }
    // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"ranks":3,
#pragma sparse forall
    for (int k = 0; k < count; ++k) picked[listed[k]] = triples[3 * k] + nodes[n - 1 - k].value;
    // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"ranks":3,
#pragma sparse forall
    for (int i = 0; i < n; ++i)
      if (i < n / 2) masked[i] += picked[i];
    // CHECK-DAG: "line":[[#@LINE+2]],{{.*}}"ranks":1,{{.*}}runs on every rank
    // WHY: kinds.cpp:[[#@LINE+1]]:{{.*}}Runs on every rank, because what it writes to 'places' is not a
#pragma sparse forall
    for (int i = 0; i < n; ++i) places[i] = &picked[i];
  }
  double kept = 0;
  for (int i = 0; i < n; ++i) kept += nodes[i].self->value + *places[i];
  std::printf("%.2f %.2f %.2f\n", kept, total.real(), total.imag());
  digest("triples", triples);
}

static void sweeps_and_changes(Csr a) {
  const int n = a.rows;
  Vec x = numbers(n, 3), y(n);
#pragma sparse hold
  for (int step = 0; step < 2 * kSteps; ++step) {
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
      y[i] = bounded(sum);
    }
    x.swap(y);
    // One rank's halo grows.
    if (step == 4) a.col[a.row[n / 2]] = 1;
    if (step != 7) continue;
    // CHECK-DAG: "line":[[#@LINE+1]],{{.*}}"ranks":3,{{.*}}as a pipeline
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
      x[i] = bounded(sum);
    }
  }
  digest("sweeps", x);
}

int main() {
  // The first is large enough for its interior to run apart, and the last leaves ranks with nothing.
  for (const Csr& a : {stencil(220), irregular(3001, 3001, 5), stencil(2)}) {
    gathers(a);
    scatters(a);
    sweeps_and_changes(a);
  }
  root_alone(1000);
  Vec masked(500);
  odd_writes(1000, numbers(1000, 4).data(), masked.data());
  digest("masked", masked);
}
