// Loops inside an entry loop that run along dense vectors. All arithmetic is exact.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s
// RUN: grep -c "{ QUARTET_SUM_IN_LANES(q_strip, [s])" %t.cpp | grep -x 2
// RUN: grep -c "^ *quartet::FetchAhead" %t.cpp | grep -x 4
// RUN: %same-output --formats auto --threads 1,3 --clang --sanitize %s -- -Wall -Werror -Wno-unknown-pragmas
#include "../loops/fixture.h"

#define ROWS for (int i = 0; i < a.rows; ++i)
#define ENTRIES for (int j = a.row[i]; j < a.row[i + 1]; ++j)
#define FEATURES for (int k = 0; k < d; ++k)

void sampled_products(const Csr& a, const float* u, const float* v, int d, Vec& out) {
// CHECK: :[[@LINE+1]]:{{.*}} threaded and vectorised
#pragma sparse forall  // THREADED
  ROWS ENTRIES {
    float s = 0;
    FEATURES s += u[i * d + k] * v[a.col[j] * d + k];
    out[j] = s;
  }
  int k;
  double s, gap;
#pragma sparse forall  // THREADED
  ROWS ENTRIES {
    s = 0;
    for (k = 1; k < d; k++) {
      gap = u[i * d + k] - v[a.col[j] * d + k];
      if (gap > 0) s -= gap * gap;
    }
    out[j] += s;
  }
}

// Each of these sums needs its order, or a start that lanes would lose, or has a header that OpenMP refuses.
void sums_in_order(const Csr& a, const float* v, int d, Vec& out) {
#pragma sparse forall  // THREADED
  ROWS ENTRIES {
    const float* const w = v + a.col[j] * d;
    float s = -0.0F;
    FEATURES s += -0.0F * std::fabs(w[k]);
    out[j] += std::signbit(s);
    float last = s = 0;
    FEATURES s += w[k] * last, last = w[k];
    out[j] += s;
    s = 0;
    FEATURES s += s > 40 ? -w[k] : w[k];
    out[j] += s;
    s = 0;
    for (int k = 0, end = d; k < end; ++k) s += w[k];
    out[j] += s;
    int k = 7;
    s = 0;
    for (k = 1; k < d; ++k) s += w[k];
    out[j] += s + static_cast<float>(k);
    s = 0;
    _Pragma("GCC unroll 2") FEATURES s += w[k];
    out[j] += s;
  }
}

// A row's result may overlap what it reads.
void aggregate(const Csr& a, const float* x, int d, float* y) {
// CHECK: :[[@LINE+1]]:{{.*}} threaded and vectorised
#pragma sparse forall  // THREADED, CONFLICT
  ROWS {
    ENTRIES FEATURES y[i * d + k] = std::max(y[i * d + k], x[a.col[j] * d + k] - 1);
    FEATURES y[i * d + k] = std::max(y[i * d + k] - 40, 0.0F);
  }
}

struct Pair {
  double of[2] = {};
};

void multiply_blocks(const Csr& a, const Vec& blocks, const Vec& x, std::vector<Pair>& y) {
// CHECK: :[[@LINE+1]]:{{.*}} threaded and vectorised
#pragma sparse forall  // THREADED
  ROWS ENTRIES for (int r = 0; r < 2; ++r) for (int c = 0; c < 2; ++c) y[i].of[r] +=
      blocks[4 * j + 2 * r + c] * x[2 * a.col[j] + c];
}

int main() {
  const Csr a = irregular(3001, 3001, 4);
  for (const int d : {0, 3, 8, 37}) {
    std::vector<float> u = numbers<float>(a.rows * d + 3, 1), v = numbers<float>(a.rows * d, 2);
    Vec out(a.col.size());
    sampled_products(a, u.data(), v.data(), d, out);
    sums_in_order(a, v.data(), d, out);
    aggregate(a, u.data(), d, v.data());
    aggregate(a, u.data(), d, u.data() + 3);
    digest("out", out), digest("u", u), digest("v", v);
  }
  std::vector<Pair> y(a.rows);
  multiply_blocks(a, numbers(4 * a.row.back(), 3), numbers(2 * a.rows, 4), y);
  digest("blocks", Vec{y[501].of[0], y[501].of[1], y[2501].of[1]});
}
