// What a row may do with its entries.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s
// RUN: FileCheck --check-prefix=CODE %s < %t.cpp
// RUN: %same-output %s
#include <cassert>
#include <complex>

#include "Inputs/problem.h"

#define FOR_ENTRIES(j, i) for (int j = p.row[i]; j < p.row[(i) + 1]; ++j)

void scaled(Problem& p) {
  const double alpha = p.x[5];
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product {{.*}} computed once for each column
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) p.y[i] += alpha * std::fabs(p.val[j]) * (p.x[p.col[j]] - 1);
// CHECK: :[[@LINE+1]]:{{.*}} general product
#pragma sparse forall  // SLICED
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) p.z[i] += p.val[j] * (p.x[p.col[j]] - p.x[i]);
}

// Zeros of both signs and NaNs make the order of a minimum matter.
void extremes(Problem& p) {
  Vec x = p.x;
  for (int c = 0; c < p.n; c += 7) x[c] = c % 3 == 0 ? kNaN : c % 3 == 1 ? -0.0 : 0.0;
// CHECK: :[[@LINE+1]]:{{.*}} max-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    double best = -1;
    FOR_ENTRIES(j, i) best = std::max(p.val[j] * x[p.col[j]], best);
    p.y[i] = best + 1000 * std::signbit(best) * !std::isnan(best);
  }
// CHECK: :[[@LINE+1]]:{{.*}} min-plus product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) {
      const double reached = x[p.col[j]];
      if (reached != 3 && reached + p.val[j] < p.z[i]) p.z[i] = reached + p.val[j];
    }
}

// CODE-LABEL: {{^}}void only_stores(
// The runtime stores these sums itself. An empty row's must be +0, as the plain loop's is.
void only_stores(Problem& p) {
  const int n = p.n - 1;
// CODE: {{^ *}}const auto q_product = {{.*}}/* output */
#pragma sparse forall  // PACKED
  for (int i = 0; i < n; ++i) {
    double s = 0;
    FOR_ENTRIES(j, i) s += p.val[j] * p.x[p.col[j]];
    p.y[i + 1] = s;
  }
// CODE: {{^ *}}if (q_loop.runs_as_written())
// CODE-NOT: {{^ *}}const auto q_product = {{.*}}/* output */
// CODE: {{^ *}}if (q_loop.runs_as_written())
#pragma sparse forall  // PACKED
  for (int i = 0; i < n; ++i) {
    double s = -0.0;
    FOR_ENTRIES(j, i) s += p.val[j] * p.x[p.col[j]];
    p.z[i] = s;
  }
  const auto has_sign = [](double e) { return std::signbit(e); };
  std::printf("%td %td\n", std::count_if(p.y.begin(), p.y.end(), has_sign),
              std::count_if(p.z.begin(), p.z.end(), has_sign));
}

void or_and(Problem& p) {
  std::vector<char> frontier(p.n);
  for (int c = 0; c < p.n; ++c) frontier[c] = p.x[c] > 30;
// CHECK: :[[@LINE+1]]:{{.*}} or-and product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    bool hit = false;
    FOR_ENTRIES(j, i) hit = hit || (p.val[j] != 0 && frontier[p.col[j]]);
    p.y[i] = hit;
  }
// CHECK: :[[@LINE+1]]:{{.*}} or-and product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    int hit = 0;
    FOR_ENTRIES(j, i) {
      if (frontier[p.col[j]]) {
        hit = 1;
        break;
      }
    }
    p.z[i] = hit;
  }
}

void conversions(Problem& p) {
  const std::vector<float> val(p.a.val.begin(), p.a.val.end());
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) p.y[i] += val[j] * p.x[p.col[j]];
// CHECK: :[[@LINE+1]]:{{.*}} not packed, because 'truncated' is not a sum
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i) {
    int truncated = 0;
    FOR_ENTRIES(j, i) truncated += val[j] * p.x[p.col[j]];
    p.z[i] = truncated;
  }
}

struct Weighted {
  static inline double weight = 2;
  static double weighed(double v) { return weight * v; }
  static void apply(Problem& p, double weight) {
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
    for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) p.y[i] += p.val[j] * (weighed(p.x[p.col[j]]) + weight);
  }
};

void column_parts(Problem& p) {
  Weighted::apply(p, 3);
  const std::vector<int> degree(p.n, 4);
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) p.z[i] += p.val[j] * p.x[p.col[j]] / degree[p.col[j]];
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) p.z[i] += p.x[(p.col[j] << 20 >> 20) + 2048];
}

void sorts_rows(Problem& p) {
  std::vector<int> col = p.a.col;
// CHECK: :[[@LINE+1]]:{{.*}} unless its rows turn out to be independent
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i) {
    std::sort(col.begin() + p.row[i], col.begin() + p.row[i + 1]);
    p.y[i] = std::equal(p.col + p.row[i], p.col + p.row[i + 1], col.begin() + p.row[i]);
  }
  digest("col", col);

  double pairs[p.n / 2][2];
// CHECK: :[[@LINE+1]]:{{.*}} runs as written: generated code cannot share the variable-length array 'pairs'
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n / 2; ++i) pairs[i][1] = p.x[i];
  p.z[0] = pairs[7][1];
}

void argmin(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} not packed, because 'where' is not a sum
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i) {
    double best = kInf;
    int where = -1;
    FOR_ENTRIES(j, i) if (p.x[p.col[j]] < best) best = p.x[p.col[j]], where = j;
    p.y[i] = where;
  }
}

void control_flow(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} not packed, because its entry loop has an assertion
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i) {
    double s = 0;
    FOR_ENTRIES(j, i) {
      assert(p.col[j] < p.n);
      if (p.val[j] == 2) goto done;
      s += p.val[j] * p.x[p.col[j]];
    }
    s = -s;
  done:
    switch (i % 3) {
      case 0:
        continue;
      case 1:
        s += 1;
        [[fallthrough]];
      default:
        p.y[i] = s;
    }
  }
}

void scales_values(Problem& p) {
  double* val = p.a.val.data();
// CHECK: :[[@LINE+1]]:{{.*}} threaded: sparse rows
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) val[j] = p.x[p.col[j]] > 0 ? val[j] : -val[j];
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) p.y[i] += val[j] * p.x[p.col[j]];
}

void axpy(int n, const double& alpha, const double* x, double* __restrict y, const double* __restrict w) {
#pragma sparse forall  // DENSE
  for (int i = 0; i < n; ++i) y[i] += alpha * x[i] + w[i];
}

void add(int n, const double& alpha, const double* x, double* y) {
#pragma sparse forall  // DENSE, CONFLICT
  for (int i = 0; i < n; ++i) y[i] = static_cast<long>(y[i] + alpha * x[i]) % 251;
}

void add_block_product(const Problem& p, int rows, int ld, int width, const double* x, double* y) {
// CODE: {{^ *q.*}}.at_column(long(ld), long(width))
#pragma sparse forall  // THREADED, CONFLICT
  for (int i = 0; i < rows; ++i) FOR_ENTRIES(j, i)
  for (int k = 0; k < width; ++k) y[i * width + k] = bounded(y[i * width + k] + x[p.col[j] * ld + k]);
}

// The input's last block lies just before the output, or reaches into it.
void block_overlaps(Problem& p) {
  for (const int width : {2, 3, 40}) {
    Vec pool = numbers(45 * p.n, 1);
    add_block_product(p, p.n, 3, width, pool.data(), pool.data() + 3 * p.n);
    add_block_product(p, p.n, 3, width, pool.data(), pool.data() + 2 * p.n);
    digest("pool", pool);
  }
}

void overlaps(Problem& p) {
  axpy(p.n, 2, p.x.data(), p.y.data(), p.z.data());
  add(p.n, 2, p.y.data(), p.y.data());
  add(p.n - 1, 2, p.y.data(), p.y.data() + 1);
  add(p.n, p.z[3000], p.x.data(), p.z.data());
// CHECK: :[[@LINE+1]]:{{.*}} runs as written: each row reads an element of 'p.z' that another row writes
#pragma sparse forall  // AS WRITTEN
  for (int i = 1; i < p.n; ++i) p.z[i] += p.z[i - 1];
}

// The matrix part is computed when packing, where these must wrap and convert as they do in the loop.
void unsigned_terms(Problem& p) {
  std::vector<std::uint64_t> w(p.a.col.size());
  for (std::uint64_t j = 0; j < w.size(); ++j) w[j] = j << 60;
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) {
      const double weight = (w[j] * 0x1p5 + long(w[j]) * 0x1p4) / UINT64_MAX;
      p.y[i] += (weight + ((std::uint64_t(p.val[j] > 0) << (32 + j % 2)) >> 32)) * p.x[p.col[j]];
    }
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) {
      if (long(p.col[j] * 0x9e3779b97f4a7c15u) < 0) p.z[i] += (j * 0x9e3779b97f4a7c15u >> 60) * p.x[p.col[j]];
    }
}

void complex_helpers(Problem& p) {
  using namespace std::complex_literals;
  const std::vector<std::complex<double>> x(p.x.begin(), p.x.end());
  std::complex<double> total = 0;
// CHECK: :[[@LINE+1]]:{{.*}} sum in 'total'
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    std::complex<double> s = 0;
    FOR_ENTRIES(j, i) s += 2i * p.val[j] * x[p.col[j]];
    total = std::make_pair(total + s, i).first;
  }
  p.y[0] = total.imag();
}

// The usual formula gives NaN in both parts of these products, and std::complex an infinity.
void complex_infinities(Problem& p) {
  using Complex = std::complex<double>;
  const std::vector<Complex> val(p.val, p.val + p.row[p.n]);
  std::vector<Complex> x(p.x.begin(), p.x.end()), gathered(p.n), scattered(p.n);
  for (int i = 0; i < p.n; i += 97) x[i] = Complex(HUGE_VAL, HUGE_VAL);
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    Complex s = 0;
    for (int j = p.row[i]; j < p.row[i + 1]; ++j) s += val[j] * x[p.col[j]];
    gathered[i] = s;
  }
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i)
    for (int j = p.row[i]; j < p.row[i + 1]; ++j) scattered[p.col[j]] += val[j] * x[i];
  int infinite = 0;
  for (int i = 0; i < p.n; ++i) infinite += std::isinf(gathered[i].real()) + std::isinf(scattered[i].imag());
  std::printf("%d\n", infinite);
}

void hidden_members(Problem& p) {
  struct Plain {
    const double* val;
  };
  struct Scaled : Plain {
    const double* val;
  };
  const Vec threes(p.a.val.size(), 3);
  const Scaled a{{p.val}, threes.data()};
// CHECK: :[[@LINE+1]]:{{.*}} plus-times product
#pragma sparse forall  // PACKED
  for (int i = 0; i < p.n; ++i) {
    const Plain& plain = a;
    FOR_ENTRIES(j, i) p.y[i] += plain.val[j] * p.x[p.col[j]];
  }
}

// The rows use these variables in ways that their text does not show.
void unnamed_uses(Problem& p) {
  struct Running {
    const double& so_far;
    Running(double total, double other, Problem& p) : so_far(total) {
      const double& other_so_far = other = 1;
// CHECK: :[[@LINE+1]]:{{.*}} Each run tests 'total', 'p.y' for overlap
#pragma sparse forall  // AS WRITTEN
      for (int i = 0; i < p.n; ++i) total += p.x[i], p.y[i] = so_far;
// CHECK: :[[@LINE+1]]:{{.*}} Each run tests 'other', 'p.z' for overlap
#pragma sparse forall  // AS WRITTEN
      for (int i = 0; i < p.n; ++i) other += p.x[i], p.z[i] = other_so_far;
    }
  };
  Running(0, 0, p);

  static int made;
  struct Numbered {
    int number = ++made;
  };
// CHECK: :[[@LINE+1]]:{{.*}} runs as written
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i) {
    const Numbered two[2] = {};
    p.y[i] += two[1].number;
  }

  struct Unit {
    static Unit make() { return ++made, Unit(); }
    static double one() { return 1; }
  };
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) p.z[i] += Unit::make().one() * p.x[p.col[j]];
  p.z[0] = made;
}

void hidden_variables(Problem& p) {
  static double limit = 1;
  const auto is_small = [](double value) { return value < limit; };
  {
    const double limit = p.n;
#pragma sparse forall  // THREADED
    for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) if (is_small(p.val[j])) p.y[i] += limit * p.x[p.col[j]];
  }
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i) {
    double s = 0, &sum = s;
    {
      double s = 1;
      FOR_ENTRIES(j, i) sum += p.val[j] * p.x[p.col[j]];
      p.y[i] += s;
    }
    p.z[i] += s;
  }
}

// A qualified name would find another variable, the function y1 or a private class, or nothing.
namespace {
double cutoff = 1;
bool is_below_cutoff(double value) { return value < cutoff; }

Vec y1(7, 2);
void scale_by_y1(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} dense vector loop
#pragma sparse forall  // DENSE
  for (int i = 0; i < p.n; ++i) p.z[i] *= y1[i % 7];
}
}  // namespace
double cutoff = -1e9;

class Weights {
  struct Table {
    static inline double of[2] = {1, 2};
  };

 public:
  static double at(int i) { return Table::of[i % 2]; }
};

void hidden_globals(Problem& p) {
#pragma sparse forall  // THREADED
  for (int i = 0; i < p.n; ++i) FOR_ENTRIES(j, i) if (is_below_cutoff(p.val[j])) p.y[i] += p.x[p.col[j]];
  scale_by_y1(p);
  extern double defined_later[];
  double sum = 0;
#pragma sparse forall  // DENSE
  for (int i = 0; i < p.n; ++i)
    if (p.x[i] > 0) sum += Weights::at(i) + defined_later[i % 2];
  p.z[0] = sum;
}
double defined_later[] = {3, 4};

// Making or destroying an object may reach its members where the function never names them.
void exposed_members(Problem& p) {
  struct Registered {
    explicit Registered(const double*& slot) { slot = &count; }
    double count = 0;
  };
  const double* seen = nullptr;
  Registered registered(seen);
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i) registered.count += 1, p.y[i] += *seen;

  struct Linked {
    double scale = 1, *link = &scale;
  };
  struct {
    Linked inner;
  } outer{};
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i) outer.inner.link[0] = p.x[i], p.z[i] += outer.inner.scale;

  struct Reporter {
    double last;
    ~Reporter() { std::printf("%g\n", last); }
  } reporter{};
#pragma sparse forall  // AS WRITTEN
  for (int i = 0; i < p.n; ++i) reporter.last = p.x[i], p.y[i] += reporter.last;
}

int main() {
  RUN(scaled);
  RUN(extremes);
  RUN(only_stores);
  RUN(or_and);
  RUN(conversions);
  RUN(column_parts);
  RUN(sorts_rows);
  RUN(argmin);
  RUN(control_flow);
  RUN(scales_values);
  RUN(block_overlaps);
  RUN(overlaps);
  RUN(unsigned_terms);
  RUN(complex_helpers);
  RUN(complex_infinities);
  RUN(hidden_members);
  RUN(unnamed_uses);
  RUN(hidden_variables);
  RUN(hidden_globals);
  RUN(exposed_members);
}
