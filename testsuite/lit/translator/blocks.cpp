// Ways of multiplying by a dense block, and loops that only look like one.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s
// RUN: %same-output --formats auto --threads 1,3 --program %t %s
// RUN: env QUARTET_CHECK=1 QUARTET_REPORT=- %t 2>&1 | FileCheck --check-prefix=REPORT %s
// REPORT: a kernel multiplies by the dense block
#include <array>

#include "../loops/fixture.h"

#define ROWS for (int i = 0; i < a.rows; ++i)
#define ENTRIES for (int j = a.row[i]; j < a.row[i + 1]; ++j)
#define LANES for (int k = 0; k < w; ++k)

struct Extras {
  const double* b;
  double alpha = 0.5, beta = -2;
};
#define LOOP(name) void name(const Csr& a, int w, int ld, const double* x, double* y, const Extras& p)

LOOP(cleared_then_added) {
// CHECK: :[[@LINE+1]]:{{.*}} dense block 'x'
#pragma sparse forall  // THREADED, CONFLICT
  ROWS {
    LANES y[i * ld + k] = 0;
    ENTRIES LANES y[i * ld + k] += a.val[j] * x[a.col[j] * ld + k];
  }
}

LOOP(subtracted_through_pointers) {
// CHECK: :[[@LINE+1]]:{{.*}} dense block 'x'
#pragma sparse forall  // THREADED, CONFLICT
  ROWS ENTRIES {
    const double v = p.alpha * a.val[j], *from = x + static_cast<std::size_t>(a.col[j]) * ld;
    double* to = y + i * ld;
    LANES to[k] -= from[k] * v;
  }
}

LOOP(filled) {
// CHECK: :[[@LINE+1]]:{{.*}} dense block 'x'
#pragma sparse forall  // THREADED, CONFLICT
  ROWS {
    std::fill(y + i * ld, y + i * ld + w, 0.0);
    ENTRIES LANES y[i * ld + k] += x[a.col[j] * ld + k];
  }
}

LOOP(set_to_zero_bytes) {
// CHECK: :[[@LINE+1]]:{{.*}} dense block 'x'
#pragma sparse forall  // THREADED, CONFLICT
  for (int i = 5; i < a.rows; ++i) {
    std::memset(&y[i * ld], 0, w * sizeof(double));
    ENTRIES LANES y[i * ld + k] += a.val[j] * x[a.col[j] * w + k];
  }
}

LOOP(scaled_then_added) {
// CHECK: :[[@LINE+1]]:{{.*}} dense block 'x'
#pragma sparse forall  // THREADED, CONFLICT
  ROWS {
    LANES y[i * ld + k] *= p.beta;
    ENTRIES LANES y[i * ld + k] += a.val[j] * x[a.col[j] * ld + k];
  }
}

LOOP(lanes_outside) {
// CHECK: :[[@LINE+1]]:{{.*}} dense block 'x'
#pragma sparse forall  // THREADED, CONFLICT
  ROWS LANES {
    double s = 0;
    ENTRIES s += a.val[j] * x[a.col[j] * ld + k];
    y[i * ld + k] = p.alpha * s + p.beta * y[i * ld + k];
  }
}

LOOP(residual) {
// CHECK: :[[@LINE+1]]:{{.*}} dense block 'x'
#pragma sparse forall  // THREADED, CONFLICT
  ROWS LANES {
    double s = p.b[i * w + k];
    ENTRIES s -= a.val[j] * x[a.col[j] * ld + k];
    y[i * ld + k] = s;
  }
}

LOOP(local_array) {
// CHECK: :[[@LINE+1]]:{{.*}} dense block 'x'
#pragma sparse forall  // THREADED, CONFLICT
  ROWS {
    double sums[80] = {0};
    ENTRIES LANES sums[k] += a.val[j] * x[a.col[j] * ld + k];
    LANES y[i * ld + k] -= sums[k];
  }
}

void fixed_width(const Csr& a) {
  constexpr int w = 21;
  const std::vector<float> val(a.val.begin(), a.val.end()), numbered = numbers<float>(a.cols * w, 1);
  const std::vector<long> col(a.col.begin(), a.col.end());
  std::vector<std::array<float, w>> x(a.cols), y(a.rows);
  std::memcpy(x.data(), numbered.data(), numbered.size() * sizeof(float));
// CHECK: :[[@LINE+1]]:{{.*}} dense block 'x'
#pragma sparse forall  // THREADED
  ROWS {
    std::array<float, w> sums{};
    ENTRIES LANES sums[k] += val[j] * x[col[j]][k];
    LANES y[i][k] = sums[k];
  }
  std::vector<float> all;
  for (const auto& row : y) all.insert(all.end(), row.begin(), row.end());
  digest("fixed_width", all);
}

// CHECK-NOT: dense block
LOOP(started_from_one) {
#pragma sparse forall  // THREADED, CONFLICT
  ROWS {
    double sums[80] = {1};
    ENTRIES LANES sums[k] += a.val[j] * x[a.col[j] * ld + k];
    LANES y[i * ld + k] = sums[k];
  }
}

LOOP(cleared_for_each_entry) {
#pragma sparse forall  // THREADED, CONFLICT
  ROWS {
    double sums[80] = {};
    ENTRIES {
      sums[0] = 0;
      LANES sums[k] += a.val[j] * x[a.col[j] * ld + k];
    }
    LANES y[i * ld + k] = sums[k];
  }
}

LOOP(cleared_in_part) {
#pragma sparse forall  // THREADED, CONFLICT
  ROWS {
    for (int k = 1; k < w; ++k) y[i * ld + k] = 0;
    ENTRIES LANES y[i * ld + k] += a.val[j] * x[a.col[j] * ld + k];
  }
}

LOOP(old_value_kept) {
#pragma sparse forall  // THREADED, CONFLICT
  ROWS LANES {
    const double old = y[i * ld + k];
    y[i * ld + k] = 0;
    ENTRIES y[i * ld + k] += a.val[j] * x[a.col[j] * ld + k];
    y[i * ld + k] = old;
  }
}

LOOP(running_over_lanes) {
#pragma sparse forall  // THREADED, CONFLICT
  ROWS {
    double s = 0;
    LANES {
      ENTRIES s += a.val[j] * x[a.col[j] * ld + k];
      y[i * ld + k] = s;
    }
  }
}

LOOP(without_the_diagonal) {
#pragma sparse forall  // THREADED, CONFLICT
  ROWS ENTRIES if (a.col[j] != i) LANES y[i * ld + k] += a.val[j] * x[a.col[j] * ld + k];
}

using Loop = decltype(&filled);

void run(const char* name, Loop loop, const Csr& a, int w, int ld) {
  const int size = a.rows * std::max(w, ld) + w + 1;
  Vec x = numbers(size, 1), y = numbers(size, 2), b = numbers(size, 3);
  x[size / 2] = kInf;
  x[size / 3] = y[size / 4] = kNaN;
  const Extras p = {b.data()};
  loop(a, w, ld, x.data(), y.data(), p);
#pragma sparse hold
  for (int it = 0; it < 2; ++it) loop(a, w, ld, x.data(), y.data(), p);
  digest(name, y);
  // The addend is the output.
  loop(a, w, ld, x.data(), b.data(), p);
  digest(name, b);
}

// Only a few rows of the source are written, so that the values stay exact.
void run_overlapping(const char* name, Loop loop, const Csr& a, int w) {
  const int size = a.rows * w;
  Vec both = numbers(2 * size, 1), b = numbers(size, 3);
  loop(a, w, w, both.data(), both.data() + size - 7 * w - 1, {b.data()});
  digest(name, both);
}

#define CASE(loop) std::pair<const char*, Loop>(#loop, loop)

int main() {
  const Csr a = irregular(1201, 1201, 7), grid = stencil(30);
  for (const auto& [name, loop] :
       {CASE(cleared_then_added), CASE(subtracted_through_pointers), CASE(filled), CASE(set_to_zero_bytes),
        CASE(scaled_then_added), CASE(lanes_outside), CASE(residual), CASE(local_array),
        CASE(started_from_one), CASE(cleared_for_each_entry), CASE(cleared_in_part), CASE(old_value_kept),
        CASE(running_over_lanes), CASE(without_the_diagonal)}) {
    for (const int w : {0, 1, 3, 4, 13, 33, 70}) run(name, loop, a, w, w);
    run(name, loop, a, 6, 8);
    run(name, loop, a, 6, 5);  // the rows of the output overlap
    run_overlapping(name, loop, grid, 4);
  }
  fixed_width(a);
}
