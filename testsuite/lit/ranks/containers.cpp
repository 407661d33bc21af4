// However code outside foralls touches a quartet::Vector or Matrix, it sees what it sees without --mpi.
// RUN: %qcxx -O1 %s -o %t.threads
// RUN: %qcxx --mpi -O1 -D_FILE_OFFSET_BITS=64 -Wall -Wextra -Werror %s -o %t
// RUN: %t.threads %t.mtx > %t.wanted
// RUN: rm %t.mtx && env SPREAD=1 OMP_NUM_THREADS=2 %mpirun 3 %t %t.mtx | diff %t.wanted -
// RUN: %mpirun 1 %t %t.mtx | diff %t.wanted -
//
// Each reader and generator makes the same matrix in shares.
// DEFINE: %{files} = %t.mtx %root/testsuite/fuzz/seeds/*market/* %root/testsuite/fuzz/seeds/*boeing/*
// DEFINE: %{made} = rmat:13,symmetric,weighted fem:900 geometric:30000 random:500 stencil5:1
// RUN: %t.threads - %{files} %{made} > %t.wanted
// RUN: %mpirun 4 %t - %{files} %{made} | diff %t.wanted -
#include <quartet/matrix.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "../loops/fixture.h"

using Vector = quartet::Vector<double>;

template <class Array>
static void show(const char* name, const Array& array) {
  digest(name, Vec(array.begin(), array.end()));
}

static void multiply(int n, const int* row, const int* col, const double* val, const double* x, double* y) {
#pragma sparse forall
  for (int i = 0; i < n; ++i)
    for (int j = row[i]; j < row[i + 1]; ++j) y[i] += val[j] * x[col[j]];
}

static Vector product(const quartet::Matrix& a, const Vector& x, int rows) {
  Vector y(a.rows, 0.5);
  multiply(rows, a.row.data(), a.col.data(), a.val.data(), x.data(), y.data());
  return y;
}

static void touch_vectors(const quartet::Matrix& a) {
  const int n = a.rows;
  Vector x(n, 2);
  if (quartet::is_root()) std::printf("%g\n", x[n - 1]);
#pragma sparse forall
  for (int i = 0; i < n; ++i) x[i] += i % 7;
  Vector copy = x, y = product(a, x, n);
  if (quartet::is_root()) std::printf("%g\n", product(a, copy, 0)[1] + y[n - 2]);
  copy = product(a, y, n);
  x = copy;
  x[n / 2] += 1;

  long positive = 0;
#pragma omp parallel for reduction(+ : positive)
  for (int i = 0; i < n; ++i) positive += copy[i] > 0;
  std::printf("%ld\n", positive);

#pragma sparse hold
  for (int step = 0; step < 4; ++step) {
#pragma sparse forall
    for (int i = 0; i < n; ++i) {
      double sum = 0;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) sum += a.val[j] * x[a.col[j]];
      y[i] = bounded(sum + x[0]);
    }
    x.swap(y);
    if (step == 1 && quartet::is_root()) std::printf("%g\n", x[n - 3]);
  }
  copy = product(a, x, n);
  if (quartet::is_root()) {
    std::FILE* const file = std::tmpfile();
    std::printf("%zu\n", std::fwrite(y.data(), sizeof(double), n, file));
    std::printf("%zd\n", pwrite(fileno(file), copy.data(), n * sizeof(double), 0));
    std::fclose(file);
  }
  if (quartet::is_root()) show("x", Vector(x));
  show("some rows", product(a, x, n / 3));
}

// With SPREAD set, aborts if this rank has the pages at both ends.
static void require_spread([[maybe_unused]] Vector& x) {
#ifdef _QUARTET_MPI
  const auto is_present = [&](std::size_t index) {
    const auto page = reinterpret_cast<std::uintptr_t>(x.data() + index) / getpagesize() * getpagesize();
    unsigned char state = 0;
    return mincore(reinterpret_cast<void*>(page), 1, &state) != 0 || (state & 1) != 0;
  };
  if (std::getenv("SPREAD") && is_present(0) && is_present(x.size() - 1)) std::abort();
#endif
}

static void refill_vectors() {
  constexpr int kSize = 1 << 20;  // its ends share no huge page
  Vector x, y, z(9);
  x.resize(kSize);
  y.resize(kSize, 3);
  const double* const place = x.data();
  for (int step = 0; step < 4; ++step) {
    double sum = 0;
#pragma sparse forall
    for (int i = 0; i < kSize; ++i) {
      x[i] += i % 5;
      y[i] += x[i];
      sum += y[i];
    }
    std::printf("%.0f\n", sum);
    z = y;
    for (Vector* each : {&x, &y, &z}) require_spread(*each);
    x.assign(kSize, step % 2);
    if (step == 1 && quartet::is_root()) std::printf("%g\n", x[kSize - 1]);
    if (step == 1) x.assign(kSize, 0);
  }
  if (quartet::is_root()) y.assign(kSize, 7);
  x.resize(kSize - 1);
  x.resize(kSize, 2);
  std::printf("%d %g %g %g %g\n", x.data() == place, x[0], x.back(), y.back(), z.back());
}

int main(int argc, char** argv) {
  for (int k = 2; k < argc; ++k) {
    const quartet::Matrix a = quartet::load_matrix(argv[k]);
    show("row", a.row);
    show("col", a.col);
    show("val", a.val);
    show("imag", a.imag);
  }
  if (argc > 2) return 0;
  constexpr int kRows = 40000;
  const quartet::Matrix a = quartet::assemble_matrix(kRows, kRows, [](int row, auto& entries) {
    for (int k = 0; k < (row < kRows / 4 ? 9 : row % 3); ++k)
      entries.push_back({(row * 7 + k * 31) % kRows, k - 2.5});
  });
  touch_vectors(a);
  refill_vectors();
  if (quartet::is_root()) quartet::save_matrix(a, argv[1]);
  show("read back", quartet::load_matrix(argv[1]).val);
}
