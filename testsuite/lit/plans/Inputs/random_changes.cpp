// Each seed changes some matrices in random ways, with a random number of runs in between, and prints a digest
// of every result. The first digest to differ from the plain program's names the seed.
#include <numeric>

#include "edits.h"

#ifndef FIRST_SEED
#define FIRST_SEED 0
#endif
#ifndef SEEDS
#define SEEDS 4
#endif

namespace {

constexpr int kRows = 4900, kChanges = 24;

struct Problem {
  explicit Problem(unsigned seed) : random{seed}, a(fresh()), levels{fresh(), fresh()} {
    for (int i = 0; i < kRows; ++i) neighbours.emplace_back(&a.col[0] + a.row[i], &a.col[0] + a.row[i + 1]);
    std::iota(listed.begin(), listed.end(), 100);
  }

  Csr fresh() { return random.below(2) == 0 ? stencil(70) : irregular(kRows, kRows, random.below(1000)); }
  int entry_of(const Csr& matrix) { return random.below(matrix.row[kRows]); }
  double number() { return (random.below(17) - 8) / 4.0; }
  // Often enough for auto to pack.
  int runs() { return random.below(3) == 0 ? 1 + random.below(3) : 10 + random.below(30); }

  Lcg random;
  Csr a;
  std::vector<Csr> levels;
  std::vector<std::vector<int>> neighbours;
  std::vector<int> listed = std::vector<int>(kRows / 2);
  Vec x = numbers(kRows, 1), y = Vec(kRows), z = Vec(kRows);
};

void multiply(const int* row, const int* col, const double* val, const double* x, double* y) {
#pragma sparse forall  // PACKED
  for (int i = 0; i < kRows; ++i) {
    double s = 0;
    for (int j = row[i]; j < row[i + 1]; ++j) s += val[j] * x[col[j]];
    y[i] += s;
  }
}

// Every result flows into x, so no wrong one is lost.
void step(Problem& p, const double* values) {
  const Csr &a = p.a, &level = p.levels[1];
  Vec &x = p.x, &y = p.y, &z = p.z;
  multiply(a.row.data(), a.col.data(), values, x.data(), y.data());
#pragma sparse forall  // PACKED
  for (int i = 0; i < kRows; ++i)
    for (int j = level.row[i]; j < level.row[i + 1]; ++j) y[level.col[j]] += level.val[j] * x[i];
#pragma sparse forall  // PACKED
  for (int i = 0; i < kRows; ++i) {
    double s = 0;
    for (const int column : p.neighbours[i]) s += x[column];
    z[i] = s;
  }
#pragma sparse forall  // PACKED
  for (int k = 0; k < kRows / 2; ++k) {
    const int i = p.listed[k];
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    z[i] += s;
  }
#pragma sparse forall  // SERIAL
  for (int i = 0; i < kRows; ++i) {
    x[i] = static_cast<long>(4 * (x[i] + y[i] + z[i])) % 251;
    y[i] = 0;
  }
}

void sweep(const Csr& a, Vec& x) {
#pragma sparse forall  // LEVELS
  for (int i = 0; i < kRows; ++i) {
    double s = 1;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    x[i] = static_cast<long>(4 * s) % 251;
  }
}

// The translator sees all of this, so on ranks and on a device it is a region.
void change_in_sight(Problem& p) {
  const std::vector<Csr> saved = p.levels;
  std::vector<std::vector<int>> saved_neighbours = p.neighbours;
  Csr &a = p.a, &level = p.levels[1];
  for (int change = 0; change < kChanges; ++change) {
    const int kind = p.random.below(12), entry = p.entry_of(a), row = p.random.below(kRows);
    const double number = p.number();
    double* const one_based = a.val.data() - 1;
    if (kind == 0) one_based[entry + 1] = number;
    if (kind == 1) a.col[entry] = row;
    if (kind == 2) p.neighbours[row].push_back(row / 2);
    if (kind == 3) p.neighbours[row].clear();
    if (kind == 4) p.neighbours.swap(saved_neighbours);
    if (kind == 5) p.levels[1] = saved[row % 2];
    if (kind == 6) std::swap(p.listed[row / 2], p.listed[0]);
    if (kind == 7) p.listed[row / 2] = kRows - 1 - change;
    if (kind == 8) std::swap(a, p.levels[0]);
    if (kind == 9) {
#pragma sparse forall  // DENSE
      for (int j = 0; j < level.row[kRows]; ++j) level.val[j] = number - level.val[j];
    } else if (kind == 10) {
#pragma sparse forall  // DENSE
      for (int j = entry / 2; j < entry; ++j) a.col[j] = (a.col[j] + row) % kRows;
    } else if (kind == 11) {
#pragma sparse forall  // DENSE
      for (int j = entry / 2; j < entry; ++j) a.val[j] = -a.val[j];
    }
    for (int run = p.runs(); run > 0; --run) step(p, a.val.data());
  }
}

void change_out_of_sight(Problem& p) {
  auto mapped = std::make_unique<MappedValues>(p.a.val);
  for (int change = 0; change < kChanges; ++change) {
    const int kind = p.random.below(11), entry = p.entry_of(p.a);
    double* const value = p.random.below(2) == 0 ? &mapped->data[entry] : &p.a.val[entry];
    const double before = *value;
    if (kind < 3) make_editor(kind)->edit(p.a, entry);
    if (kind == 3) set_on_another_thread(value, p.number());
    if (kind == 4 || kind == 5) set_by_system_call(value, p.number());
    if (kind == 6) mapped->drop_pages(entry);
    if (kind == 7) mapped->map_anew();
    if (kind == 8) std::copy(p.a.val.begin(), p.a.val.end(), mapped->data);
    if (kind == 9) p.levels = {p.fresh(), p.fresh()};
    if (kind == 10) {
      mapped.reset();
      p.a = Csr();
      p.a = p.fresh();
      mapped = std::make_unique<MappedValues>(p.a.val);
    }
    for (int run = p.runs(); run > 0; --run) {
      step(p, mapped->data);
      if (run % 4 == 0) sweep(p.a, p.x);
      if (kind == 5) *value = before;
    }
  }
}

}  // namespace

int main() {
  for (unsigned seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; ++seed) {
    Problem p(seed);
    void (*const change)(Problem&) = seed % 2 == 0 ? change_in_sight : change_out_of_sight;
    if (seed / 2 % 2 == 0) {
      change(p);
    } else {
#pragma sparse hold
      change(p);
    }
    std::printf("seed %u: ", seed);
    digest("x", p.x);
  }
}
