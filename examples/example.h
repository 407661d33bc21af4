// What the examples share: the command line, and a check for solvers. Nothing here has a directive.
#pragma once

#include <quartet/matrix.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <vector>

using Matrix = quartet::Matrix;
using Vector = std::vector<double>;

// Runs the example on the matrix that the command line names. It returns whether its result is right.
inline int run_example(int argc, char** argv, const char* default_matrix, bool (*example)(const Matrix&)) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::fprintf(stderr, "usage: %s [MATRIX]\nMATRIX is a file or a generator (default: %s)\n", argv[0],
                 default_matrix);
    return EXIT_FAILURE;
  }
  try {
    const char* name = argc == 2 ? argv[1] : default_matrix;
    const Matrix a = quartet::load_matrix(name);
    std::printf("%s: %d x %d, %d entries%s\n", name, a.rows, a.columns, a.entries(),
                a.imag.empty() ? "" : " (only their real parts are used)");
    const bool right = example(a);
    std::puts(right ? "verified" : "FAILED");
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return EXIT_FAILURE;
  }
}

inline void require_square(const Matrix& a) {
  if (a.rows != a.columns || a.rows == 0) throw std::invalid_argument("this example needs a square matrix");
}

// Is |b - A x| within the tolerance, relative to |b|? Computed afresh, serially and in extended precision.
inline bool solves(const Matrix& a, const Vector& x, const Vector& b, double tolerance) {
  long double residual_squares = 0;
  long double b_squares = 0;
  for (int i = 0; i < a.rows; ++i) {
    long double r = b[i];
    b_squares += r * r;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) r -= static_cast<long double>(a.val[j]) * x[a.col[j]];
    residual_squares += r * r;
  }
  const auto relative = static_cast<double>(std::sqrt(residual_squares / b_squares));
  std::printf("relative residual %.2e\n", relative);
  // A solver's running residual drifts a little from the true one.
  constexpr double kDrift = 10;
  return relative <= kDrift * tolerance;
}
