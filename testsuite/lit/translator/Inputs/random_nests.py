"""Prints a program of random forall nests: row forms x entry forms x bodies x aliasing x matrices.

    random_nests.py SEED NESTS [c]

All arithmetic is exact, so a translated build must print just what the plain one does. Each forall states the outcome
that follows from its pieces. Some runs make its arrays overlap, so any of them may also meet a conflict.
"""
import random
import re
import sys
from functools import partial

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
  for (const Csr& a : {irregular(8209, 8209, id), stencil(61), irregular(9, 9, id)}) {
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
ALL_ROWS = [
    "for (int i = 0; i < n; ++i) {",
    "for (int i = 0; i < n; ++i) {",
    "for (long i = n - 1; i >= 0; --i) {",
    "for (std::size_t i = n; i-- > 0;) {",
    "for (int i = d.roff; i <= n - 2; i += d.stride) {",
    "for (int k = 1; k != n + 1; k++) { const int i = k - 1;",
    "for (int i = 0; i < n; ++i) { if (!d.mask[i]) continue;",
    "for (outer_i = 0; outer_i < n; ++outer_i) { const int i = outer_i;",
]
FEW_ROWS = ["for (unsigned i = d.loff; i < static_cast<unsigned>(n); i += 3) {"]
LISTED_ROWS = ["for (const int i : d.list) {", "for (std::size_t k = 0; k < d.list.size(); ++k) { const int i = d.list[k];"]
ROWS = ALL_ROWS + FEW_ROWS + LISTED_ROWS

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

# What a piece means for the outcome is said by the list that it is in.
UNWEIGHTED_TERMS = ["x[C]"]
PRODUCTS = ["V * x[C]", "V * x[C]", "x[C] * V", "std::fabs(V) * x[C]", "-V * half(x[C])", "V * (x[C] + d.w[C])",
            "(C == static_cast<int>(i) ? 2 : V) * x[C]", "d.alpha * V * x[C]", "d.w[i] * V * x[C]"]
PATHS = ["V + x[C]"]
MIXED_TERMS = ["V * (x[C] - x[i])", "std::fabs(x[C] - d.w[i]) * V + d.w[C]", "x[C] > V ? d.alpha : x[C] * V"]
NO_COLUMN = "V"
TERMS = UNWEIGHTED_TERMS + PRODUCTS + PATHS + MIXED_TERMS + [NO_COLUMN]

MATRIX_FILTERS = ["", "", "", "", "if (C != static_cast<int>(i)) ", "if (V == 0) continue; ", "if (C > n / 2 + d.loff) break; "]
VECTOR_FILTERS = ["if (x[C] > 0) ", "if (d.mask[C]) "]
ORDERED_FILTERS = ["if (x[C] > 200) break; ", "assert(C < n); "]
FILTERS = MATRIX_FILTERS + VECTOR_FILTERS + ORDERED_FILTERS

SUMS = ["A += T;", "A += T;", "A -= T;", "A = T + A;", "{ const double t = T; A += t; }"]
MINIMA = ["A = std::min<double>(A, T);", "A = std::fmin(A, T);"]
RESET_BY_NAN = ["A = std::max<double>(T, A);", "A = A > T ? A : T;"]
MAXIMA = ["if (T > A) A = T;", *RESET_BY_NAN]
ASSIGNMENT = "A = T;"
UPDATES = SUMS + MINIMA + MAXIMA + [ASSIGNMENT]
PUSHES = ["A += V * x[i];", "A -= x[i];"]

STARTS = ["0", "0", "-0.0", "y[i]", "x[i]", "kInf", "d.alpha"]
WRITES_SOURCE = "x[i] = bounded(s);"
SHARES_ELEMENTS = "y[i / 2] = bounded(s);"
ENDS = ["y[i] = bounded(s);", "y[i] = bounded(s);", "y[i] = bounded(d.alpha * s + y[i]);", "if (s > 0) y[i] = bounded(s);",
        "z[i] = bounded(s); y[i] = x[i];", WRITES_SOURCE, "y[n - 1 - i] = bounded(s);", SHARES_ELEMENTS,
        "y[i] = std::isnan(s) ? 1 : s == 0 ? 2 : bounded(s);"]
FIXED_SUM = "z[0] += bounded(s);"
ARGMIN = "if (s < most) most = s, last = i;"
EXTRAS = ["", "", "", "sum += bounded(s);", "d.total -= bounded(s);", "most = std::max(most, s);", "if (s < 0) ++count;",
          "if (s > 3) last = i;", "last = i; most = std::max(s, most);", FIXED_SUM, ARGMIN]


class EntryLoop:
    def __init__(self, rng, results, accumulator, update=None):
        header, column, value = rng.choice(ENTRIES)
        self.filter, self.update, self.term = rng.choice(FILTERS), update or rng.choice(UPDATES), rng.choice(TERMS)
        self.statement = (self.filter + self.update).replace("A", accumulator).replace("T", f"({self.term})")
        spelt = self.statement.replace("V", f"double({value})").replace("C", f"int({column})" if rng.random() < 0.2 else column)
        self.text = f"{header} {spelt} }}"
        self.keeps_counter = "outer_j" in header and "outer_j" in results

    def fits_a_kernel(self):
        if not self.has_free_order():
            return False
        if self.update in MINIMA:
            return self.term in UNWEIGHTED_TERMS + PATHS
        # A vector may filter only terms with no weight, since 0 * Inf is NaN.
        if self.filter in VECTOR_FILTERS:
            return self.term in UNWEIGHTED_TERMS and "-=" not in self.update
        return self.update in PUSHES or self.term in UNWEIGHTED_TERMS + PRODUCTS

    def has_free_order(self):
        return self.filter not in ORDERED_FILTERS and not self.keeps_counter and self.update != ASSIGNMENT

    def outcome_without_kernel(self):
        if not self.has_free_order() or "break" in self.filter or "left--" in self.text:
            return "THREADED"
        # A term may be refused for what it reads under a condition on a vector, or for reading no vector.
        return "SLICED" if self.filter in MATRIX_FILTERS and self.term != NO_COLUMN else "SLICED or THREADED"


def in_memory(rng, rows, results):
    loop = EntryLoop(rng, results, "z[i]")
    if rows in LISTED_ROWS:
        return loop.text, scatter_outcome(loop)
    if loop.fits_a_kernel():
        return loop.text, "PACKED"
    return loop.text, loop.outcome_without_kernel() if loop.update in SUMS else "THREADED"


def scatter_outcome(loop):
    if loop.update in RESET_BY_NAN:
        return "ORDERED"
    if loop.update == ASSIGNMENT:
        return "CONFLICT, THREADED?"
    if not loop.fits_a_kernel() or loop.filter in VECTOR_FILTERS:
        return "THREADED"
    # A NaN or a tie at zero keeps a scattered minimum or maximum in place.
    return "PACKED" if loop.update in SUMS + PUSHES else "PACKED or THREADED"


def scatter(rng, rows, results):
    loop = EntryLoop(rng, results, "z[C]", rng.choice([*PUSHES, None]))
    return loop.text, scatter_outcome(loop)


def gather_outcome(rows, start, loops, end, extra, keeps_sum):
    if extra == ARGMIN or (extra == FIXED_SUM and "z[i]" in end):
        return "AS WRITTEN"
    target, _, stored = end.partition(" = ")
    reads = start + stored + "".join(loop.statement for loop in loops)
    if (end == WRITES_SOURCE and "x[C]" in reads) or (rows in LISTED_ROWS and target[-4:] in reads):
        return "ORDERED"
    if target == "y[n - 1 - i]" and start == "y[i]":
        return "CONFLICT or ORDERED or SERIAL, DENSE?"
    if not loops:
        return "THREADED" if rows in LISTED_ROWS else "SERIAL" if rows in FEW_ROWS else "DENSE"
    # Under a mask, each assignment to a variable that is read later must be seen.
    if keeps_sum and "mask" in rows:
        return "THREADED"
    if not any(loop.fits_a_kernel() for loop in loops):
        return loops[0].outcome_without_kernel() if len(loops) == 1 else "SLICED or THREADED"
    # The filter of one loop may hide the entries of the other from the inspector.
    return "PACKED or SLICED or THREADED" if len(loops) > 1 and any(loop.filter not in MATRIX_FILTERS for loop in loops) else "PACKED"


def gather(rng, rows, results, entry_loops=1):
    start, end, extra = rng.choice(STARTS), rng.choice(ENDS), rng.choice(EXTRAS)
    loops = [EntryLoop(rng, results, "s") for _ in range(entry_loops)]
    variable = rng.choice(["double s", "double s", "s"])
    outcome = gather_outcome(rows, start, loops, end, extra, keeps_sum=variable in results)
    # Two rows write each element, and may or may not fall to one thread.
    if end == SHARES_ELEMENTS and outcome != "AS WRITTEN":
        outcome = f"CONFLICT or {outcome}, SERIAL?"
    return "\n    ".join([f"{variable} = {start};", *(loop.text for loop in loops), end, extra]), outcome


BODIES = [gather] * 5 + [in_memory, scatter, scatter, partial(gather, entry_loops=2), partial(gather, entry_loops=0)]


def nest(rng, number):
    results = rng.sample(["s", "outer_i", "outer_j"], rng.choice([0, 0, 1, 3]))
    rows = rng.choice(ROWS)
    body, outcome = rng.choice(BODIES)(rng, rows, results)
    return f"""
void nest_{number}(Data& d) {{
  const int n = d.n, *row = d.row.data(), *col = d.col.data();
  const double* val = d.val.data();
  double *x = d.x, *y = d.y, *z = d.z, s = -1, sum = 1, most = 2;
  int outer_i = -2, outer_j = -3;
  long count = 3, last = -4;
#pragma sparse forall  // {outcome}, CONFLICT?
  {rows}
    {body}
  }}
  digest("results", Vec{{sum, most, double(count), double(last){"".join(f", double({name})" for name in results)}}});
}}"""


# In this order, they turn a nest into C.
INTO_C = [
    (r"for \(const int i : d.list\) {", "for (const int* at = d.list; at != d.list + d.listed; ++at) { const int i = *at;"),
    (r"struct {.*?} p{", "Cursor p = {"), (r"auto e", "const Edge* e"), (r"list\.size\(\)", "listed"),
    (r"\.(data|begin)\(\)", ""), (r"static_cast<(\w+)>", r"(\1)"), (r"\b(double|int)\(", r"(\1)("),
    (r"std::min(<double>)?", "lesser"), (r"std::max(<double>)?", "greater"), (r"std::", ""),
    (r"\bd\.", "d->"), (r"Data& d", "Data* d"),
    (r'digest\("results", Vec({.*})\);', r'const double all[] = \1; digest("results", all, sizeof all / sizeof *all);'),
]


def main():
    seed, nests, is_c = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:] == ["c"]
    rng = random.Random(seed)
    print(f'#include "{sys.path[0]}/../../c/Inputs/nests.h"' if is_c else PROLOGUE % sys.path[0])
    for number in range(nests):
        text = nest(rng, number)
        for pattern, replacement in INTO_C if is_c else []:
            text = re.sub(pattern, replacement, text)
        print(text)
    print("\nint main() {", *(f"  run({number}, nest_{number});" for number in range(nests)), "}", sep="\n")


main()
