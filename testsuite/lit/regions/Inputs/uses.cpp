// Every way in which code between foralls can reach a vector. Each function prints what it saw, so a value that
// was left on another rank or on the device shows.
#include <quartet/ranks.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <functional>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace {

using Vector = std::vector<double>;
constexpr int kSize = 600, kSteps = 3;

// All values are small integers, so no order of a sum changes it.
void advance(Vector& x) {
#pragma sparse forall
  for (int i = 0; i < kSize; ++i) x[i] += i % 7;
}

void add(const double* from, double* to) {
#pragma sparse forall
  for (int i = 0; i < kSize; ++i) to[i] += from[kSize - 1 - i];
}

double total(const Vector& x) {
  double sum = 0;
#pragma sparse forall
  for (int i = 0; i < kSize; ++i) sum += x[i];
  return sum;
}

// CHECK-LABEL: void scalars_only(
// CHECK: quartet::Resident
// CHECK-NOT: OnHost
// CHECK: return;
void scalars_only(Vector& x, Vector& y) {
  for (int step = 0; step < kSteps; ++step) {
    advance(x);
    add(x.data(), y.data());
    const double sum = total(y);
    std::printf("%d %g\n", step, sum);
    std::cout << "sum " << sum << std::endl;
    std::swap(x, y);
  }
  return;
}

// CHECK-LABEL: void elements(
// CHECK: reads(quartet::extent(x)); std::printf("%g\n", x[kSize - 1]);
// CHECK: writes(quartet::extent(x)); x[step] = -1;
// CHECK: writes(quartet::extent(history)); history.push_back(total(x));
void elements(Vector& x) {
  Vector history;
  for (int step = 0; step < kSteps; ++step) {
    advance(x);
    std::printf("%g\n", x[kSize - 1]);
    x[step] = -1;
    history.push_back(total(x));
    const double last = x[kSize - 2];
    std::printf("%g %g\n", last, history.back());
  }
}

void aliases(Vector& x, const double& last, double* middle) {
  for (int step = 0; step < kSteps; ++step) {
    advance(x);
    std::printf("%g\n", last);
    advance(x);
    middle[step] += 2;
    advance(x);
    std::memset(middle + 10, 0, 5 * sizeof(double));
    std::printf("%g\n", total(x));
  }
}

void library_calls(Vector& x) {
  Vector saved;
  for (int step = 0; step < kSteps; ++step) {
    advance(x);
    saved = x;
    advance(x);
    std::printf("%g %g\n", saved[kSize - 1], std::accumulate(x.begin(), x.end(), 0.0));
    advance(x);
    saved.assign(x.cbegin(), x.cend());
    advance(x);
    std::reverse(x.begin(), x.end());
    std::printf("%g %g\n", saved[kSize - 1], total(x));
  }
}

void headers(Vector& x) {
  const double limit = x[kSize - 1] + 20;
  while (x[kSize - 1] < limit) advance(x);
  for (int step = 0; step < kSteps; ++step) {
    advance(x);
    if (const double& last = x[kSize - 1]) std::printf("%g\n", last);
    advance(x);
    for (double left = x[kSize - 1], end = left - 2; left > end; --left) advance(x);
    int seen = 0;
    for (const double value : x) {
      if (++seen < kSize - 1) continue;
      advance(x);
      std::printf("%g\n", value);
    }
  }
}

// CHECK-LABEL: void rare_branch(
// CHECK: if (step % 2 == 1) { /* Quartet */ quartet::OnHost
// RANKS: OnHost {{.*}} if (verbose) std::printf
// DEVICE: if (verbose) { /* Quartet */ quartet::OnHost
void rare_branch(Vector& x, bool verbose) {
  for (int step = 0; step < kSteps; ++step) {
    advance(x);
    if (step % 2 == 1) std::printf("%g\n", x[kSize - 1]);
    advance(x);
    if (verbose) std::printf("%g\n", x[kSize - 1]);
  }
}

struct Reporter {
  Vector& x;
  ~Reporter() {
    advance(x);
    std::printf("%g\n", x[kSize - 1]);
  }
};

double through_scratch(const Vector& x) {
  Vector scratch(kSize);
  add(x.data(), scratch.data());
  return total(scratch);
}

void lifetimes(Vector& x) {
  for (int step = 0; step < kSteps; ++step) {
    Vector fresh(kSize);
    double on_stack[kSize] = {};
    const Reporter reporter{x};
    add(x.data(), fresh.data());
    add(fresh.data(), on_stack);
    std::printf("%g %g\n", on_stack[0], through_scratch(x));
    advance(fresh);
    std::swap(x, fresh);
    advance(fresh);
  }
}

void unseen_calls(Vector& x, const std::function<void()>& callback) {
  for (int step = 0; step < kSteps; ++step) {
    advance(x);
    callback();
  }
}

void ways_out(Vector& x) {
  try {
    for (int step = 0;; ++step) {
      advance(x);
      if (step == 1) throw std::runtime_error("stop");
    }
  } catch (const std::runtime_error&) {
    std::printf("%g\n", x[kSize - 1]);
  }
  for (int step = 0;; ++step) {
    advance(x);
    if (step == 1) return;
  }
}

// What one forall writes is a bound and a coefficient of the next.
void steering(Vector& x) {
  std::vector<int> count(kSize);
  Vector factor(kSize);
  for (int step = 0; step < kSteps; ++step) {
#pragma sparse forall
    for (int i = 0; i < kSize; ++i) {
      count[i] = i - step;
      factor[i] = i % 5 + step;
    }
#pragma sparse forall
    for (int i = 0; i < count[kSize - 1]; ++i) x[i] += factor[kSize - 1];
  }
}

template <class T>
void in_template(std::vector<T>& x) {
  for (int step = 0; step < kSteps; ++step) {
#pragma sparse forall
    for (int i = 0; i < kSize; ++i) x[i] += 1;
    if constexpr (sizeof(T) == 4) x[kSize - 1] *= 2;
    std::printf("%g\n", static_cast<double>(x[kSize - 1]));
  }
}

struct Probe {
  const double* values;
};

int turn_of(bool is_first) { return is_first ? 0 : 1; }

// What is made from is_root() differs between ranks. Nothing else fetches more because of it.
// CHECK-LABEL: void set_by_root(
// RANKS: reads(quartet::extent(x)); if (is_root) std::printf("%d %g\n", step, x[step]);
// RANKS: if (step == 1) { /* Quartet */ quartet::OnHost
void set_by_root(Vector& x, Vector& y) {
  const bool is_root = quartet::is_root();
  const Vector& shown = is_root ? x : y;
  const Probe probe{is_root ? y.data() : x.data()};
  const int turn = turn_of(is_root);
  double limit = 9;
  if (quartet::is_root()) limit = 0;
  for (int step = 0, printed = 0; step < kSteps; ++step) {
    advance(x);
    if (is_root) std::printf("%d %g\n", step, x[step]);
    if (step == 1) std::printf("%g\n", x[kSize - 1]);
    advance(x), advance(y);
    std::printf("%g\n", shown[kSize - 1]);
    advance(x), advance(y);
    std::printf("%g\n", probe.values[kSize - 1]);
    advance(x);
    if (step == turn) std::printf("%g\n", x[kSize - 1]);
    advance(x);
    if (limit < 1.5) std::printf("%g\n", x[kSize - 1]);
    advance(x);
    if (printed == 1) std::printf("%g\n", x[kSize - 1]);
    if (!is_root) continue;
    ++printed;
  }
}

}  // namespace

int main() {
  Vector x(kSize), y(kSize);
  std::vector<float> narrow(kSize);
  scalars_only(x, y);
  elements(x);
  aliases(x, x[kSize - 1], &x[kSize / 2]);
  library_calls(x);
  headers(x);
  rare_branch(x, true);
  lifetimes(x);
  unseen_calls(x, [&] {
    advance(x);
    std::printf("%g\n", x[kSize - 1]);
  });
  ways_out(x);
  steering(x);
  in_template(x);
  in_template(narrow);
  set_by_root(x, y);
  std::printf("%.17g\n", std::accumulate(x.begin(), x.end(), 0.0));
}
