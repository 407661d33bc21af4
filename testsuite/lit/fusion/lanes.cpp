// Vectorised bodies give the plain program's answers, and both compilers vectorise them at -O2.
// RUN: %same-output --clang --program %t %s
// RUN: llvm-objdump -d %t | FileCheck %s --check-prefixes=CHECK,GCC
// RUN: llvm-objdump -d %t.clang | FileCheck %s
// REQUIRES: x86
#include <complex>

#include "../translator/Inputs/problem.h"

// Only these two bodies divide, and in these types.
// CHECK-DAG: vdivpd {{.*}}%ymm
// CHECK-DAG: vdivps {{.*}}%ymm
void reduction_after_a_product(Problem& p) {
  const int n = p.n;
  const double* x = p.x.data();
  double *y = p.y.data(), *z = p.z.data(), norm = 3;
#pragma sparse forall  // PACKED
  for (int i = 0; i < n; ++i) {
    double s = 0;
    for (int j = p.row[i]; j < p.row[i + 1]; ++j) s += p.val[j] * x[p.col[j]];
    y[i] = s * z[i] / (z[i] * z[i] + 1 - z[i] * z[i]);
    norm += y[i];
  }
  std::printf("%.2f\n", norm);
}

void dense_reduction(Problem& p) {
  const std::vector<float> x = numbers<float>(p.n, 4), twos(p.n, 2);
  float sum = 1;
#pragma sparse forall  // DENSE
  for (std::size_t i = 0; i < x.size(); ++i) sum += x[i] / twos[i];
  std::printf("%.2f\n", sum);
}

// The first of equals wins, in whichever lane it lies; and a sum with no terms keeps the sign of its zero.
void signs_of_zeros(Problem& p) {
  for (const int first : {0, 30, 31, 32, 100, 3000}) {
    Vec v(p.n, -1);
    v[1] = kNaN, v[first + 33] = 0, v[first + 2] = -0.0, v[first + 3] = 0;
    double most = -5, least = 5, sum = -0.0;
#pragma sparse forall  // DENSE
    for (int i = 0; i < p.n; ++i) {
      most = std::max(most, v[i]);
      least = std::min(least, -v[i]);
      if (v[i] > 7) sum += v[i];
    }
    std::printf("%g %g %g\n", most, least, sum);
  }
}

// The elements that no row wants need not exist.
// GCC-DAG: vmaskmovpd
void sum_under_a_condition(Problem& p) {
  Vec wanted(p.n), few = numbers<double>(p.n / 3, 5);
  for (std::size_t i = 0; i < few.size(); ++i) wanted[i] = p.x[i];
  double sum = 1;
#pragma sparse forall  // DENSE
  for (int i = 0; i < p.n; ++i)
    if (wanted[i] > 0) sum += few[i];
  std::printf("%.2f\n", sum);
}

void integers(Problem& p) {
  unsigned bits = 0, product = 3;
  long least = 7, count = 0;
#pragma sparse forall  // DENSE
  for (int i = 0; i < p.n; ++i) {
    bits ^= p.row[i];
    product *= 2 * i + 1;
    if (p.row[i] - i < least) least = p.row[i] - i;
    count += p.x[i] < 0;
  }
  std::printf("%u %u %ld %ld\n", bits, product, least, count);
}

void add(int n, const double* x, double* y) {
#pragma sparse forall  // SERIAL
  for (int i = 0; i < n; ++i) y[i] = x[i] + 1;
}

void add_pairs(int n, const double* x, double* y) {
#pragma sparse forall  // SERIAL
  for (int i = 0; i < n; ++i) {
    y[2 * i] = x[2 * i + 1] + 1;
    y[2 * i + 1] = x[2 * i] + 2;
  }
}

// On one thread such rows run through the same body, and must not become lanes.
void dependent_rows(Problem& p) {
  for (const int shift : {-3, -1, 0, 1, 2}) {
    add(1000, p.y.data() + 5 + shift, p.y.data() + 5);
    add_pairs(1000, p.z.data() + 5 + shift, p.z.data() + 5);
  }
}

using Complex = std::complex<double>;

[[gnu::noinline]] double reads_around_a_store(int n, const Complex* x, Complex* y, const double* z) {
  double sum = 0;
#pragma sparse forall  // DENSE
  for (int i = 0; i < n; ++i) {
    sum += x[i].real();
    y[i] = Complex(z[i], -z[i]);
    sum += x[i].imag();
  }
  return sum;
}

[[gnu::noinline]] double stores_around_a_read(int n, const Complex* x, Complex* y, const double* z) {
  double sum = 0;
#pragma sparse forall  // DENSE
  for (int i = 0; i < n; ++i) {
    y[i].real(z[i] + 3);
    sum += x[i].real() * x[i].imag();
    y[i].imag(z[i] + 1);
  }
  return sum;
}

// The two parts of one element keep their order, though it has two names.
void parts_of_an_element(Problem& p) {
  std::vector<Complex> v(p.n, Complex(5, 9));
  std::printf("%.2f\n", reads_around_a_store(p.n, v.data(), v.data(), p.z.data()));
  std::printf("%.2f\n", stores_around_a_read(p.n, v.data(), v.data(), p.z.data()));
}

// Long enough to be prefetched.
void long_vectors() {
  const int n = 4'000'037;
  Vec x(n, 1), y(n, 2), z(n, 3);
  double sum = 0;
#pragma sparse forall  // DENSE
  for (int i = 0; i < n; ++i) y[i] += x[i] + z[i] * (i & 3), sum += y[i];
  std::printf("%.2f %.2f\n", sum, y[n - 1]);
}

int main() {
  RUN(reduction_after_a_product);
  RUN(dense_reduction);
  RUN(signs_of_zeros);
  RUN(sum_under_a_condition);
  RUN(integers);
  RUN(dependent_rows);
  RUN(parts_of_an_element);
  long_vectors();
}
