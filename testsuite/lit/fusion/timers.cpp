// Loops are fused across output and timers, unless those depend on them.
// RUN: %same-output --formats auto --threads 2 %s
#include <omp.h>
#include <sys/time.h>

#include <chrono>
#include <iostream>

#include "../translator/Inputs/problem.h"

static double seconds() {
  timeval now;
  gettimeofday(&now, nullptr);
  return static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_usec);
}

static void add(int n, const double* x, double* y) {
#pragma sparse forall  // DENSE, FUSED
  for (int i = 0; i < n; ++i) y[i] += x[i];
}

static double noisy_dot(int n, const double* x, const double* y) {
  std::puts("a dot product");
  double sum = 0;
#pragma sparse forall  // DENSE, FUSED
  for (int i = 0; i < n; ++i) sum += x[i] * y[i];
  std::printf("%.2f\n", sum);
  return sum;
}

void timed(Problem& p) {
  const int n = p.n;
  double *const x = p.x.data(), *const y = p.y.data();
  double start = omp_get_wtime(), taken = 0;
#pragma sparse forall  // DENSE, FUSED
  for (int i = 0; i < n; ++i) x[i] *= 2;
  taken += omp_get_wtime() - start;
  std::cout << "doubled " << n << std::endl;
  start = seconds();
  add(n, x, y);
  taken += seconds() - start;
  if (n > 3) std::fprintf(stdout, "added\n");
  noisy_dot(n, x, y);
  // The dot product's output must come first.
  std::puts("halving");
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < n; ++i) x[i] /= 2;
  std::printf("%d\n", taken > -1);
}

void by_chrono(Problem& p) {
  const auto start = std::chrono::steady_clock::now();
#pragma sparse forall  // DENSE, FUSED
  for (int i = 0; i < p.n; ++i) p.x[i] += 1;
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
#pragma sparse forall  // DENSE, FUSED
  for (int i = 0; i < p.n; ++i) p.y[i] += p.x[i];
  std::printf("%d\n", taken.count() >= 0);
}

void printed(Problem& p) {
  std::vector<char> text(p.n + 1);
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < p.n; ++i) text[i] = static_cast<char>('a' + i % 26);
  std::printf("%.9s\n", text.data());
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < p.n; ++i) p.y[i] += 1;
  std::cout << p.y[1] << '\n';
#pragma sparse forall  // DENSE, ALONE
  for (int i = 0; i < p.n; ++i) p.z[i] += 1;
}

int main() {
  RUN(timed);
  RUN(by_chrono);
  RUN(printed);
}
