// Every thread computes under the caller's rounding mode, flushing and traps, and only what the loop computes
// can trap.
// REQUIRES: x86
// RUN: %same-output --clang --formats auto,regu2d,dag,blocks,hcsr --threads 1,3 --program %t %s \
// RUN:   -- -frounding-math -ffp-contract=off
// RUN: %t > %t.wanted
// RUN: env QUARTET_ISA=avx2 QUARTET_FORMAT=dag OMP_NUM_THREADS=2 %t | diff %t.wanted -
// RUN: env QUARTET_ISA=baseline QUARTET_FORMAT=blocks QUARTET_CHECK=1 %t | diff %t.wanted -
//
// A product still runs from its packed copy under traps, and one that should trap does, on any thread.
// RUN: env QUARTET_FORMAT=dag OMP_NUM_THREADS=2 QUARTET_REPORT=%t.report %t unused
// RUN: FileCheck %s < %t.report
// CHECK: "format":"dag"
// RUN: env QUARTET_FORMAT=dag OMP_NUM_THREADS=2 not --crash %t product
// RUN: env OMP_NUM_THREADS=2 not --crash %t x87
#include <omp.h>
#include <xmmintrin.h>

#include <cfenv>
#include <string>

#include "Inputs/bits.h"

#define FOR_ENTRIES(j, i) for (int j = a.row[i]; j < a.row[(i) + 1]; ++j)

constexpr int kSize = 20011;
constexpr int kTraps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
constexpr double kSignalling = std::numeric_limits<double>::signaling_NaN();

template <class T>
[[gnu::noinline]] Vec quotients(const Vec& x, T divisor) {
  Vec y(x.size());
#pragma sparse forall  // DENSE
  for (std::size_t i = 0; i < x.size(); ++i)
    y[i] = static_cast<double>(x[i] / divisor - static_cast<int>(x[i] / 4));
  return y;
}

[[gnu::noinline]] Vec residual(const Csr& a, const Vec& x, const Vec& b) {
  Vec y(a.rows);
#pragma sparse forall  // PACKED
  for (int i = 0; i < a.rows; ++i) {
    double s = b[i];
    FOR_ENTRIES(j, i) s -= a.val[j] * x[a.col[j]];
    y[i] = s;
  }
  return y;
}

// A packed copy holds the quotients.
[[gnu::noinline]] Vec thirds(const Csr& a, const Vec& x) {
  Vec y(a.rows);
#pragma sparse forall  // PACKED
  for (int i = 0; i < a.rows; ++i) {
    double s = 0;
    FOR_ENTRIES(j, i) s += a.val[j] / 3 * x[a.col[j]];
    y[i] = s;
  }
  return y;
}

[[gnu::noinline]] Vec shortest(const Csr& a, const Vec& x) {
  Vec y(a.rows);
#pragma sparse forall  // THREADED
  for (int i = 0; i < a.rows; ++i) {
    double least = kInf;
    FOR_ENTRIES(j, i) least = std::fmin(least, a.val[j] + x[a.col[j]]);
    y[i] = least;
  }
  return y;
}

// The last element is the sum of all terms.
[[gnu::noinline]] Vec transposed(const Csr& a, const Vec& x) {
  Vec y(a.cols);
  double total = 0;
#pragma sparse forall  // PACKED
  for (int i = 0; i < a.rows; ++i) FOR_ENTRIES(j, i) y[a.col[j]] += a.val[j] * x[i];
#pragma sparse forall  // DENSE
  for (int i = 0; i < a.rows; ++i) total += x[i];
  y.push_back(total);
  return y;
}

// With one entry in each row, no sum is reassociated.
Csr diagonal(double scale) {
  Csr a;
  a.rows = a.cols = kSize;
  for (int i = 0; i < kSize; ++i) {
    a.add(i, (1 + i % 7) * scale);
    a.end_row();
  }
  return a;
}

void round_each_way() {
  const Csr a = diagonal(1);
  const Vec x = numbers(kSize, 1), tenths(kSize, 0.1), ones(kSize, 1), zeros(kSize, 0);
#pragma sparse hold
  for (const int mode : {FE_UPWARD, FE_TONEAREST, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST}) {
    std::fesetround(mode);
    print_bits("double", quotients(x, 3.0));
    print_bits("x87", quotients(x, 4.0000001L));
    print_bits("negated", residual(a, tenths, zeros));
    print_bits("thirds", thirds(a, ones));
    print_bits("zeros", transposed(a, zeros));
  }
}

// The values fit a float, as denormals.
void flush() {
  const Csr a = diagonal(0x1p-140), denormal = diagonal(0x1p-1060);
  const Vec tiny(kSize, 0x1p-1000), ones(kSize, 1), zeros(kSize, 0);
  const unsigned usual = _mm_getcsr();
#pragma sparse hold
  for (const unsigned flushing : {0x0000, 0x8000, 0x0040, 0x8040, 0x0000}) {
    _mm_setcsr(usual | flushing);
    print_bits("flushed", quotients(tiny, 0x1p40));
    print_bits("narrowed", residual(a, ones, zeros));
    print_bits("denormal", thirds(denormal, ones));
  }
}

// A band, which skips each sixteenth column and has some empty rows.
Csr gapped_band() {
  Csr a;
  a.rows = a.cols = kSize;
  for (int i = 0; i < kSize; ++i) {
    for (int column = std::max(i - 3, 0); column < std::min(i + 4, kSize); ++column)
      if (column % 16 != 0 && i % 100 != 0) a.add(column, 1 + (i + column) % 5);
    a.end_row();
  }
  return a;
}

void leave_unused_elements_alone(const Csr& a) {
  Vec x = numbers(kSize, 2), b = numbers(kSize, 3);
  for (int i = 0; i < kSize; ++i) {
    if (i % 16 == 0) x[i] = i % 32 == 0 ? kSignalling : kInf;
    if (a.row[i] == a.row[i + 1]) b[i] = kSignalling;
  }
  feenableexcept(kTraps);
#pragma sparse hold
  for (int it = 0; it < 2; ++it) {
    print_bits("residual", residual(a, x, b));
    print_bits("shortest", shortest(a, x));
  }
  fedisableexcept(kTraps);
}

void skip_divisions() {
  const Vec x = numbers(kSize, 4);
  double untouched = kSignalling, sum = 0;
  feenableexcept(kTraps);
#pragma sparse forall  // DENSE
  for (int i = 0; i < kSize; ++i) {
    if (x[i] != 0) sum += x[i] / x[i];
    if (x[i] > 100) untouched += x[i];
  }
  fedisableexcept(kTraps);
  print_bits("skipped", Vec{sum, untouched});
}

// The pool's threads have their own modes back, and those of a team keep theirs.
void own_regions() {
  const Vec x = numbers(kSize, 5);
  Vec y(kSize);
  int altered = 0;
#pragma omp parallel num_threads(3) reduction(+ : altered)
  {
    altered += std::fegetround() != FE_TONEAREST || fegetexcept() != 0 || (_mm_getcsr() & 0x8040) != 0;
    std::fesetround(omp_get_thread_num() == 1 ? FE_UPWARD : FE_DOWNWARD);
#pragma sparse forall  // AS WRITTEN
#pragma omp for schedule(static, 7)
    for (int i = 0; i < kSize; ++i) y[i] = x[i] / 3;
    std::fesetround(FE_TONEAREST);
  }
  std::printf("%d altered\n", altered);
  print_bits("team", y);
}

int main(int argc, char** argv) {
  const std::string only = argc > 1 ? argv[1] : "";
  if (only == "unused") {
    leave_unused_elements_alone(gapped_band());
  } else if (!only.empty()) {
    Vec x(kSize, 1);
    quotients(x, 3.0);
    x[kSize - 2] = only == "x87" ? 1e9 : 1e308;
    feenableexcept(kTraps);
    only == "x87" ? quotients(x, 1e-4926L) : residual(gapped_band(), x, x);
  } else {
    round_each_way();
    flush();
    leave_unused_elements_alone(gapped_band());
    leave_unused_elements_alone(irregular(kSize, kSize, 6));
    skip_divisions();
    own_regions();
  }
}
