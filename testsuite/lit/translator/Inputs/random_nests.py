"""Prints a program of random forall nests: row forms x entry forms x bodies x aliasing x matrices.

    random_nests.py SEED NESTS

All arithmetic is exact, so a translated build must print just what the plain one does.
"""
import random
import sys

PROLOGUE = """
#include <cassert>
#include <cstddef>
#include "%s/../../loops/fixture.h"

struct Edge { short tag; int to; float weight; };
struct Data {
  int n, loff, roff, stride;
  std::vector<int> row, col, count, list, ones_row, ones_col;
  std::vector<std::size_t> wide_row;
  std::vector<unsigned> unsigned_col;
  std::vector<char> mask;
  std::vector<Edge> edges;
  std::vector<const int*> col_of;
  std::vector<const double*> val_of;
  Vec val, pool, w;
  double alpha, total;
  double *x, *y, *z;

  Data(const Csr& a, Lcg& rng) : n(a.rows), row(a.row), col(a.col), val(a.val), pool(numbers(5 * n + 9, 1)), w(numbers(n, 2)) {
    wide_row.assign(row.begin(), row.end());
    unsigned_col.assign(col.begin(), col.end());
    for (int offset : row) ones_row.push_back(offset + 1);
    for (int c : col) ones_col.push_back(c + 1);
    for (std::size_t j = 0; j < col.size(); ++j) edges.push_back({0, col[j], static_cast<float>(val[j])});
    for (int i = 0; i < n; ++i) {
      count.push_back(row[i + 1] - row[i]);
      col_of.push_back(col.data() + row[i]);
      val_of.push_back(val.data() + row[i]);
    }
    list.resize(n / 2), mask.resize(n);
    vary(rng, 0);
  }

  // All that may change between two runs of a hold.
  void vary(Lcg& rng, int overlap) {
    loff = rng.below(2), roff = rng.below(2), stride = 1 + rng.below(2);
    alpha = rng.below(5) - 2, total = 0.5;
    for (std::size_t k = 0; k < list.size(); ++k) list[k] = overlap == 1 ? rng.below(n) : n - 1 - 2 * k;
    for (char& m : mask) m = rng.below(4) > 0;
    for (double& e : pool) e = bounded(e + rng.below(3));
    if (rng.below(2)) pool[n + rng.below(n)] = rng.below(2) ? kInf : kNaN;
    x = pool.data() + n + 3;
    const int shifts[] = {n + 1, n + 1, 0, 2, -1, n - 1};
    y = x + shifts[overlap];
    z = overlap == 5 ? y : pool.data() + 4 * n;
  }
};

inline double half(double v) { if (v > 8) return v - 8; return v / 2; }

void run(int id, void (*nest)(Data&)) {
  Lcg rng{static_cast<std::uint64_t>(id)};
  for (const Csr& a : {irregular(5003, 5003, id), stencil(61), irregular(9, 9, id)}) {
    Data d(a, rng);
    nest(d);
#pragma sparse hold
    for (int overlap : {0, 0, 0, 1, 2, 0, 3, 4, 5}) {
      d.vary(rng, overlap);
      nest(d);
      std::printf("nest %%d overlap %%d ", id, overlap);
      digest("pool", d.pool);
      digest("total", Vec{d.total});
    }
  }
}
"""

# Each opens the row loop, and leaves the row's number in i.
ROWS = [
    "for (int i = 0; i < n; ++i) {",
    "for (int i = 0; i < n; ++i) {",
    "for (long i = n - 1; i >= 0; --i) {",
    "for (std::size_t i = n; i-- > 0;) {",
    "for (unsigned i = d.loff; i < static_cast<unsigned>(n); i += 3) {",
    "for (int i = d.roff; i <= n - 2; i += d.stride) {",
    "for (int k = 1; k != n + 1; k++) { const int i = k - 1;",
    "for (const int i : d.list) {",
    "for (std::size_t k = 0; k < d.list.size(); ++k) { const int i = d.list[k];",
    "for (int i = 0; i < n; ++i) { if (!d.mask[i]) continue;",
    "for (outer_i = 0; outer_i < n; ++outer_i) { const int i = outer_i;",
]

# (what opens the entry loop, its column, its value)
ENTRIES = [
    ("for (int j = row[i]; j < row[i + 1]; ++j) {", "col[j]", "val[j]"),
    ("for (int j = d.row[i]; j < d.row[i + 1]; j++) {", "d.col[j]", "d.val[j]"),
    ("for (outer_j = row[i]; outer_j != row[i + 1]; ++outer_j) {", "col[outer_j]", "val[outer_j]"),
    ("for (std::size_t j = d.wide_row[i]; j < d.wide_row[i + 1]; ++j) {", "d.unsigned_col[j]", "val[j]"),
    ("for (int j = row[i] + d.loff; j <= row[i + 1] - 1 - d.roff; j += d.stride) {", "col[j]", "val[j]"),
    ("for (int j = row[i + 1] - 1; j >= row[i]; --j) {", "col[j]", "val[j]"),
    ("for (int j = 0; j < d.count[i]; ++j) {", "col[row[i] + j]", "val[row[i] + j]"),
    ("for (int j = 0; j < d.count[i]; ++j) {", "d.col_of[i][j]", "d.val_of[i][j]"),
    ("for (int j = d.ones_row[i]; j < d.ones_row[i + 1]; ++j) {", "(d.ones_col[j - 1] - 1)", "val[j - 1]"),
    ("for (const Edge* e = d.edges.data() + row[i]; e < d.edges.data() + row[i + 1]; ++e) {", "e->to", "e->weight"),
    ("for (auto e = d.edges.begin() + row[i]; e != d.edges.begin() + row[i + 1]; ++e) {", "(*e).to", "e->weight"),
    ("for (int left = d.count[i], j = row[i]; left-- > 0; ++j) {", "col[j]", "val[j]"),
    ("for (struct { const int* c; const double* v; } p{col + row[i], val + row[i]}; p.c != col + row[i + 1]; ++p.c, ++p.v) {", "*p.c", "*p.v"),
]

TERMS = ["V * x[C]", "V * x[C]", "x[C] * V", "x[C]", "std::fabs(V) * x[C]", "d.alpha * V * x[C]", "-V * half(x[C])", "V + x[C]",
         "V * (x[C] + d.w[C])", "V * (x[C] - x[i])", "d.w[i] * V * x[C]", "(C == static_cast<int>(i) ? 2 : V) * x[C]", "V"]
FILTERS = ["", "", "", "", "if (C != static_cast<int>(i)) ", "if (V == 0) continue; ", "if (x[C] > 0) ", "if (d.mask[C]) ",
           "if (C > n / 2 + d.loff) break; ", "if (x[C] > 200) break; ", "assert(C < n); "]
UPDATES = ["A += T;", "A += T;", "A -= T;", "A = T + A;", "A = std::min<double>(A, T);", "A = std::max<double>(T, A);",
           "if (T > A) A = T;", "A = std::fmin(A, T);", "{ const double t = T; A += t; }", "A = T;", "A = A > T ? A : T;"]
STARTS = ["0", "0", "-0.0", "y[i]", "x[i]", "kInf", "d.alpha"]
ENDS = ["y[i] = bounded(s);", "y[i] = bounded(s);", "y[i] = bounded(d.alpha * s + y[i]);", "if (s > 0) y[i] = bounded(s);",
        "z[i] = bounded(s); y[i] = x[i];", "x[i] = bounded(s);", "y[n - 1 - i] = bounded(s);", "y[i / 2] = bounded(s);",
        "y[i] = std::isnan(s) ? 1 : s == 0 ? 2 : bounded(s);"]
EXTRAS = ["", "", "", "sum += bounded(s);", "d.total -= bounded(s);", "most = std::max(most, s);", "if (s < 0) ++count;",
          "if (s > 3) last = i;", "last = i; most = std::max(s, most);", "z[0] += bounded(s);", "if (s < most) most = s, last = i;"]


def entry_loop(rng, accumulator, update=None):
    header, column, value = rng.choice(ENTRIES)
    statement = rng.choice(FILTERS) + (update or rng.choice(UPDATES))
    for word, text in (("A", accumulator), ("T", f"({rng.choice(TERMS)})")):
        statement = statement.replace(word, text)
    return f"{header} {statement.replace('V', f'double({value})').replace('C', f'int({column})' if rng.random() < 0.2 else column)} }}"


def row_body(rng):
    kind = rng.choice(["gather"] * 5 + ["in memory", "scatter", "scatter", "two loops", "dense"])
    if kind == "in memory":
        return entry_loop(rng, "z[i]")
    if kind == "scatter":
        return entry_loop(rng, "z[C]", rng.choice(["A += V * x[i];", "A -= x[i];", None]))
    variable = rng.choice(["double s", "double s", "s"])
    lines = [f"{variable} = {rng.choice(STARTS)};"]
    lines += [entry_loop(rng, "s") for _ in range({"gather": 1, "two loops": 2, "dense": 0}[kind])]
    return "\n    ".join([*lines, rng.choice(ENDS), rng.choice(EXTRAS)])


def nest(rng, number):
    results = rng.sample(["s", "outer_i", "outer_j"], rng.choice([0, 0, 1, 3]))
    return f"""
void nest_{number}(Data& d) {{
  const int n = d.n, *row = d.row.data(), *col = d.col.data();
  const double* val = d.val.data();
  double *x = d.x, *y = d.y, *z = d.z, s = -1, sum = 1, most = 2;
  int outer_i = -2, outer_j = -3;
  long count = 3, last = -4;
#pragma sparse forall
  {rng.choice(ROWS)}
    {row_body(rng)}
  }}
  digest("results", Vec{{sum, most, double(count), double(last){"".join(f", double({name})" for name in results)}}});
}}"""


def main():
    seed, nests = int(sys.argv[1]), int(sys.argv[2])
    rng = random.Random(seed)
    print(PROLOGUE % sys.path[0])
    for number in range(nests):
        print(nest(rng, number))
    print("\nint main() {", *(f"  run({number}, nest_{number});" for number in range(nests)), "}", sep="\n")


main()
