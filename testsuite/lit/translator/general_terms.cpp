// Entry loops that fit no semiring, and run from slices with their own terms. All arithmetic is exact.
// RUN: %quartet translate --explain %s -o %t.cpp 2>&1 | FileCheck %s
// RUN: FileCheck --check-prefix=CODE %s < %t.cpp
// RUN: %same-output --formats auto,slices --threads 1,3 --self-check %s
#include <array>
#include <climits>

#include "../loops/fixture.h"

struct Point {
  double x, y;
  void operator+=(const Point& other) { x += other.x, y += other.y; }
};

struct Problem {
  Csr a;
  int n = a.rows;
  const int *row = a.row.data(), *col = a.col.data();
  const double* val = a.val.data();
  Vec x = numbers(n, 1), y = numbers(n, 2), z = numbers(n, 3);
};

#define FOR_ROWS for (int i = 0; i < p.n; ++i)
#define FOR_ENTRIES for (int j = p.row[i]; j < p.row[i + 1]; ++j)

// CODE-LABEL: {{^}}void laplacian(
// CODE: const auto q_of_row = {{.*}} quartet::cells(p.x[q_row])
// CODE: const auto q_of_entry = {{.*}} quartet::cells(p.x[q_column])
// CODE: return quartet::cells(static_cast<double>(q_p_val_j * (q_p_x_c - q_p_x_i)));
void laplacian(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} packed: {{.*}} general product
#pragma sparse forall  // SLICED
  FOR_ROWS {
    double s = 0;
    FOR_ENTRIES s += p.val[j] * (p.x[p.col[j]] - p.x[i]);
    p.y[i] = s;
  }
}

// A skipped entry adds nothing, even if its term is a NaN.
void upwind(Problem& p) {
  Vec x = p.x;
  for (int c = 0; c < p.n; c += 5) x[c] = c % 2 == 0 ? kNaN : -kInf;
#pragma sparse forall  // SLICED
  FOR_ROWS FOR_ENTRIES {
    if (p.col[j] == i) continue;
    const double here = p.x[i], there = x[p.col[j]];
    if (there > 0)
      p.y[i] += p.val[j] * there;
    else if (there > -100)
      p.y[i] -= p.val[j] > 0 ? here : there - 1;
  }
}

void pair_forces(Problem& p) {
  std::vector<Point> at(p.n);
  FOR_ROWS at[i] = {3 * p.x[i], 4 * p.x[i]};
  double energy = 0;
#pragma sparse forall  // SLICED
  FOR_ROWS {
    Point force = {0, 0};
    int near = 0;
    FOR_ENTRIES {
      const double dx = at[p.col[j]].x - at[i].x, dy = at[p.col[j]].y - at[i].y;
      const double r = std::sqrt(dx * dx + dy * dy);
      if (r >= 20) continue;
      force += Point{dx * r, dy * r};
      energy += std::sqrt(r * r) / 2;
      ++near;
    }
    p.y[i] = bounded(force.x + near);
    p.z[i] = bounded(force.y);
  }
  digest("energy", Vec{energy});
}

void several_values(Problem& p) {
  static std::vector<float> mass;
  static std::vector<short> kind;
  mass.assign(p.a.val.rbegin(), p.a.val.rend());
  kind.assign(p.a.col.begin(), p.a.col.end());
  // New values, in the same arrays.
  mass[mass.size() / 2] = static_cast<float>(p.x[3]);
  const double shift = p.x[0];
#pragma sparse forall  // SLICED
  FOR_ROWS {
    double sums[2] = {0, 0};
    FOR_ENTRIES {
      sums[0] += (p.val[j] - shift * mass[j]) * p.x[p.col[j]];
      sums[1] += (kind[j] & 1) != 0 ? p.x[p.col[j]] : mass[j];
    }
    p.y[i] = bounded(sums[0] - 2 * sums[1]);
  }
  const std::vector<float> x(p.x.begin(), p.x.end());
#pragma sparse forall  // SLICED
  FOR_ROWS {
    double s = 0;
    FOR_ENTRIES s += mass[j] * x[p.col[j]];
    p.z[i] = s;
  }
}

enum class Colour : int {};

void integers(Problem& p) {
  std::vector<unsigned> hash(p.n);
  std::vector<Colour> colour(p.n);
  FOR_ROWS hash[i] = 2654435761U * i, colour[i] = Colour(static_cast<int>(p.x[i]));
#pragma sparse forall  // SLICED
  FOR_ROWS {
    unsigned mixed = hash[i];
    long long same = LLONG_MAX / 2;
    Colour least = Colour(INT_MAX);
    int degree = 0;
    FOR_ENTRIES {
      const int c = p.col[j];
      mixed -= hash[c] * 31 + (hash[c] >> 7);
      same += colour[c] == colour[i] ? c : 0;
      if (colour[c] < least) least = colour[c];
      ++degree;
    }
    p.y[i] = static_cast<double>(mixed % 1000 + same % 999 + static_cast<int>(least) % 998 + degree);
  }
}

// Zeros of both signs and NaNs make the order matter.
void extremes(Problem& p) {
  Vec x = p.x;
  for (int c = 0; c < p.n; c += 7) x[c] = c % 3 == 0 ? kNaN : c % 3 == 1 ? -0.0 : 0.0;
#pragma sparse forall  // SLICED
  FOR_ROWS {
    double low = x[i], high = -1;
    FOR_ENTRIES {
      low = std::min(low, x[p.col[j]] * p.val[j]);
      high = std::max(std::fabs(x[p.col[j]] - p.x[i]), high);
    }
    p.y[i] = std::isnan(low) ? 7 : low + 1000 * std::signbit(low);
    p.z[i] = std::isnan(high) ? 7 : high;
  }
}

// The masked columns are far outside the vector, and so are the rows that have no entries.
void guarded_reads(Problem& p) {
  const int most = p.n / 2;
  const double* const x = p.x.data();
  const auto far = [&](int c) { return c < most ? c : long{c} << 32; };
  std::vector<char> wanted(p.n);
  FOR_ROWS wanted[i] = static_cast<char>(i < most && x[i] > 0);
#pragma sparse forall  // SLICED, CONFLICT?
  FOR_ROWS {
    double s = 0;
    FOR_ENTRIES if (wanted[p.col[j]]) s += p.val[j] * x[far(p.col[j])];
    p.y[i] = s;
  }
#pragma sparse forall  // SLICED
  FOR_ROWS {
    if (!wanted[i] && i >= most) continue;
    double s = 0;
    FOR_ENTRIES s += (x[far(i)] - x[p.col[j]]) * p.val[j];
    p.z[i] = s;
  }
}

// What a row writes is what its terms read, under another name.
void overlapping(Problem& p) {
  double* const y = p.y.data();
  const double* const own = p.x[1] > 0 ? y : p.z.data();
#pragma sparse forall  // SLICED or THREADED, CONFLICT?
  FOR_ROWS {
    y[i] = 1;
    double s = 0;
    FOR_ENTRIES s += p.val[j] * (p.x[p.col[j]] - own[i]);
    y[i] = bounded(s);
  }
}

void refused(Problem& p) {
// CHECK: :[[@LINE+1]]:{{.*}} not packed, because its term has an operation that lanes cannot do together
#pragma sparse forall  // THREADED
  FOR_ROWS {
    int s = 0;
    FOR_ENTRIES if (p.x[p.col[j]] >= 1) s += 1000 / static_cast<int>(p.x[p.col[j]]);
    p.y[i] = s;
  }
// CHECK: :[[@LINE+1]]:{{.*}} not packed, because 's' is not a sum, minimum or maximum
#pragma sparse forall  // THREADED
  FOR_ROWS {
    int s = 0;
    FOR_ENTRIES s += p.val[j] * p.x[p.col[j]] / 4;
    p.y[i] = s;
  }
// CHECK: :[[@LINE+1]]:{{.*}} not packed, because its term depends on more than
#pragma sparse forall  // THREADED
  FOR_ROWS {
    double s = 0, running = 0;
    FOR_ENTRIES running += p.x[p.col[j]], s += running;
    p.z[i] = s;
  }
}

void run(const char* name, void (*loop)(Problem&)) {
  for (const Csr& a : {irregular(12301, 12301, 5), stencil(111)}) {
    Problem p{a};
#pragma sparse hold
    for (int it = 0; it < 4; ++it) {
      stir(p.x, p.y);
      loop(p);
    }
    digest(name, p.y);
    digest(name, p.z);
  }
}

int main() {
  run("laplacian", laplacian);
  run("upwind", upwind);
  run("pair forces", pair_forces);
  run("several values", several_values);
  run("integers", integers);
  run("extremes", extremes);
  run("guarded reads", guarded_reads);
  run("overlapping", overlapping);
  run("refused", refused);
}
