// What the root writes alone gives the program's answer, or ends the job. What it keeps to itself costs no split.
// RUN: %qcxx -O1 %s %S/Inputs/leader.cpp -o %t.threads
// RUN: %qcxx --mpi -O1 -Wall -Wextra -Werror %s %S/Inputs/leader.cpp -o %t
// RUN: %t.threads > %t.wanted
// RUN: env QUARTET_REPORT=%t.json %mpirun 3 %t | diff %t.wanted -
// RUN: FileCheck %s < %t.json
// RUN: not %mpirun 2 %t allocation 2>&1 | FileCheck %s --check-prefix=ALLOCATION
// RUN: not %mpirun 2 %t fill 2>&1 | FileCheck %s --check-prefix=FILL
// RUN: not %mpirun 2 %t assembly 2>&1 | FileCheck %s --check-prefix=ASSEMBLY
#include <quartet/matrix.h>

#include <string>

#include "../loops/fixture.h"

// It is another source that calls quartet::is_root().
bool is_leader();

constexpr int kSize = 40000, kFar = kSize - 77, kSteps = 4;

static void add(const double* from, double* to) {
#pragma sparse forall
  for (int i = 0; i < kSize; ++i) to[i] += from[i];
}

static void show(const char* name, const double* x) { digest(name, Vec(x, x + kSize)); }

static void set_far(double* x) {
  if (!is_leader()) return;
  x[kFar] = 10;
}

static void vectors() {
  Vec source(kSize), u(kSize), v(kSize), w(kSize), zeros(kSize), other(kSize);
  set_far(source.data());
  add(source.data(), u.data());
  show("read", u.data());

  set_far(v.data());
  add(zeros.data(), v.data());
  show("updated", v.data());

  // Each of these is found equal before it comes to differ.
  const bool leads = is_leader();
  for (int step = 0; step < kSteps; ++step) {
    add(other.data(), w.data());
    if (leads && step == 1) other[kFar] = 3;
  }
  show("in a region", w.data());
  w = zeros;
  const double* chosen = zeros.data();
  for (int step = 0; step < kSteps; ++step) {
    add(chosen, w.data());
    if (leads) chosen = source.data();
  }
  show("redirected", w.data());

  Vec one(kSize), two(kSize);
  for (int step = 0; step < kSteps; ++step) {
#pragma sparse forall
    for (int i = 0; i < kSize; ++i) one[i] = i == kFar, two[i] = 0;
    if (leads) one.swap(two);
    add(one.data(), u.data());
  }
  show("swapped", u.data());

  w = zeros;
  set_far(w.data());
#pragma sparse forall
  for (int i = 0; i < kSize; ++i)
    if (zeros[i] > 0) w[i] = 1;
  show("skipped", w.data());
}

static void scalars() {
  const Vec x = numbers(kSize, 1);
  Vec y(kSize);
  double rare = 0, least = -1e9;
  if (is_leader()) rare = 2, least = 1e9;
#pragma sparse forall
  for (int i = 0; i < kSize; ++i) y[i] = i == kFar ? rare : 0;
  show("rare", y.data());
#pragma sparse forall
  for (int i = 0; i < kSize; ++i) least = std::min(least, x[i]);
  std::printf("%g\n", least);
}

static void matrices() {
  Csr a = stencil(200);
  const Vec x(kSize, 1);
  Vec y(kSize);
  const bool leads = is_leader();
  std::vector<Vec> rows(kSize, Vec(2, 1));
  for (int step = 0; step < kSteps; ++step) {
    if (leads && step == 2) rows[kFar][1] = 5;
#pragma sparse forall
    for (int i = 0; i < kSize; ++i) {
      y[i] = 0;
      for (const double entry : rows[i]) y[i] += entry;
    }
  }
  show("rows apart", y.data());

  Vec source = x;
  set_far(source.data());
#pragma sparse forall
  for (int i = 0; i < kSize; ++i) {
    y[i] = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * source[a.col[j]];
  }
  show("gathered", y.data());
  for (int step = 0; step < kSteps; ++step) {
    if (step == 2) set_far(a.val.data() + a.val.size() - kSize);
#pragma sparse forall
    for (int i = 0; i < kSize; ++i) {
      y[i] = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
    }
  }
  show("values", y.data());
}

static void spread_vectors() {
  quartet::Vector<double> touched(kSize, 1), zeros(kSize);
  Vec x(kSize), z(kSize);
  set_far(touched.data());
  add(touched.data(), x.data());
  set_far(zeros.data());
  add(zeros.data(), z.data());
  show("touched", x.data()), show("zeros", z.data());
}

// The ranks differ in the root's log, in an array that is overwritten unread, and past the end of another.
static void own_business() {
  constexpr int kWidth = 200;
  Vec padded(kSize + kWidth, 1), y(kSize, is_leader() ? 1 : 2), log;
  padded.back() = is_leader();
  double* const x = padded.data();
  for (int step = 0; step < kSteps; ++step) {
    double sum = 0;
    // CHECK: "line":[[#@LINE+1]],{{.*}}"runs":4,{{.*}}"ranks":3
#pragma sparse forall
    for (int i = 0; i < kSize; ++i) {
      y[i] = x[i] + (i + kWidth < kSize ? x[i + kWidth] : 0);
      sum += y[i];
    }
    if (is_leader()) log.push_back(sum);
    add(y.data(), x);
  }
  digest("log", log);
}

int main(int argc, char** argv) {
  if (argc > 1 && argv[1] == std::string("allocation")) {
    // ALLOCATION: quartet: error: the ranks have diverged: at the loop at {{.*}}, rank 1 has no 'from'
    Vec source, u(kSize);
    if (is_leader()) source.assign(kSize, 1);
    add(source.data(), u.data());
  } else if (argc > 1 && argv[1] == std::string("fill")) {
    // FILL: quartet: error: the ranks have diverged: {{.*}} differ in the arrays that it reads
    quartet::Vector<double> filled(kSize, is_leader() ? 1 : 2), u(kSize);
    add(filled.data(), u.data());
    show("filled", u.data());
  } else if (argc > 1) {
    // ASSEMBLY: quartet: error: the ranks have diverged: ranks 0 and 1 differ in the rows of a quartet::Matrix
    Vec diagonal(kSize, 1);
    set_far(diagonal.data());
    quartet::assemble_matrix(kSize, kSize,
                             [&](int row, auto& entries) { entries.push_back({row, diagonal[row]}); });
  }
  own_business();
  vectors();
  scalars();
  matrices();
  spread_vectors();
}
