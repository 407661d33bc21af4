"""Prints a program of random sequences of foralls and scalar statements, on pointers that may alias.

    random_sequences.py SEED SEQUENCES

All arithmetic is exact, so a translated build must print just what the plain one does. Each forall states the outcome
that follows from its pieces. Some rounds make the vectors overlap, so any of them may also meet a conflict.
"""
import random
import re
import sys
from dataclasses import dataclass

PROLOGUE = """
#include "%(folder)s/../../loops/fixture.h"

struct Data {
  Csr a;
  int n, m;
  Vec pool, own;
  double total = 0;
  double* vectors[4];

  explicit Data(const Csr& matrix) : a(matrix), n(a.rows) {}

  // The vectors start apart; then one is moved onto another, or nearly.
  void vary(Lcg& rng, int round) {
    pool = numbers(6 * n + 40, round), own = numbers(n + 2, round + 1);
    for (int k = 0; k < 4; ++k) vectors[k] = pool.data() + n + 4 + k * (n + 8);
    const int shifts[] = {0, 0, 1, -1, 3, n - 1, 1 - n, n / 2};
    if (round %% 3 == 2) vectors[rng.below(4)] = vectors[rng.below(4)] + shifts[rng.below(8)];
    if (round %% 7 == 6) vectors[rng.below(4)] = own.data() + 1;
    m = round %% 5 == 4 ? rng.below(2) * (n - 1) : n;
  }
};

// Keeps numbers small, and unlike bounded() can be vectorised.
static double clip(double v) { return static_cast<int>(v) %% 64; }

static void multiply(const Csr& a, const double* x, double* y) {
#pragma sparse forall  // %(multiply)s
  for (int i = 0; i < a.rows; ++i) {
    double s = 0;
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    y[i] = clip(s);
  }
}
static double dot(int n, const double* x, const double* y) {
  double sum = 0;
#pragma sparse forall  // %(dot)s
  for (int i = 0; i < n; ++i) sum += x[i] * y[i];
  return sum;
}
static void axpy(int n, const double& alpha, const double* x, double* y) {
  if (n < 2) return;
#pragma sparse forall  // %(axpy)s
  for (int i = 0; i < n; ++i) y[i] = clip(y[i] + alpha * x[i]);
}
static void negate(int n, const double* x, double* y, double* first) {
#pragma sparse forall  // %(negate)s
  for (int i = 0; i < n; ++i) y[i] = -x[i];
  if (first) *first = y[0];
}

void run(int id, void (*sequence)(Data&)) {
  Lcg rng{static_cast<std::uint64_t>(id)};
  for (const Csr& a : {irregular(12503, 12503, id), stencil(37), irregular(9, 9, id)}) {
    Data d(a);
    const auto play = [&](int round) {
      d.vary(rng, round);
      sequence(d);
      std::printf("sequence %%d round %%d ", id, round);
      digest("pool", d.pool);
      digest("own", d.own);
    };
    for (int round = 0; round < 6; ++round) play(round);
#pragma sparse hold
    for (int round = 6; round < 21; ++round) play(round);
  }
}
"""

# X, Y and Z stand for vectors, S for a scalar, N for a count.
UPWARD_ROWS = ["for (int i = 0; i < N; ++i)"] * 5 + ["for (i = 0; i < N; i++)"]
FILTERED_ROWS = "for (i = 0, next = X; i < N; i++, next++) if (*next < 40)"
ROWS = UPWARD_ROWS + ["for (long i = 1; i <= N - 1; ++i)", "for (int i = N - 1; i >= 0; --i)", "for (i = 0, t = 1; i < N; i++)", FILTERED_ROWS]

# What a body means for the outcome is said by the list that it is in.
ELEMENTWISE = ["Y[i] = X[i];", "Y[i] = clip(Y[i] + S * X[i]);", "{ Y[i] = -X[i]; Z[i] = X[i] + 1; }", "if (X[i] > 0) Y[i] = S;"]
REDUCTIONS = ["sum += X[i] * Y[i];", "sum -= X[i];", "most = std::max(most, X[i]);", "count += X[i] > Y[i];",
              "{ if (X[i] < 0) continue; sum += 1; }"]
OTHER_DENSE = ["Y[i] = X[i + 1];", "Y[i] = X[i - 1] + 1;", "{ Y[i] = X[i]; d.total += Z[i]; }", "Y[i] = X[0];", "{ t = X[i]; Y[i] = t; }",
               "d.own[i + 1] = X[i];", "Y[i] = d.own[n - 1 - i];"]
INDEXED = ["Y[i] = d.own[d.a.row[i] % n];", "Y[d.a.row[i] % n] += 1;"]
RECURRENCE = "Y[i] = Y[i - 1];"
ENTRIES = "t = 0; for (int j = d.a.row[i]; j < d.a.row[i + 1]; ++j) t += d.a.val[j] * X[d.a.col[j]];"
PRODUCTS = [*[f"{{ {ENTRIES} Y[i] = clip(t); }}"] * 5, f"{{ double {ENTRIES} sum += t; }}"]
BODIES = ELEMENTWISE + REDUCTIONS + OTHER_DENSE + INDEXED + [RECURRENCE] + PRODUCTS
CALLS = ["multiply(d.a, X, Y);", "multiply(d.a, X, Y);", "sum = dot(N, X, Y);", "d.total += dot(N, X, Y) - most;", "axpy(N, S, X, Y);",
         "axpy(N, X[2], X, Y);", "negate(N, X, Y, nullptr);", "negate(N, X, Y, &d.total);", "if (dot(N, X, Y) > sum) ++count;"]
BETWEEN = ["sum = 0;", "most = 1;", "alpha = clip(sum);", "beta = clip(alpha + 1);", "std::swap(X, Y);", "X[5] = 3;", "beta = X[n - 1];",
           "m = n - count % 2;", "d.total = 1;", "count += i;"]


@dataclass
class Statement:
    rows: str | None  # of a forall
    body: str
    words: dict
    is_fused: bool = False

    def outcome(self):
        if self.body == RECURRENCE:
            return "AS WRITTEN"
        if self.body in PRODUCTS:
            kind = "PACKED or THREADED" if self.rows == FILTERED_ROWS else "PACKED"
        else:
            kind = "THREADED or SERIAL" if self.body in INDEXED else "DENSE"
        return kind + ", FUSED" * self.is_fused + ", CONFLICT?"

    def text(self):
        code = f"#pragma sparse forall  // OUTCOME\n  {self.rows} {self.body}" if self.rows else f"  {self.body}"
        return re.sub(r"\b[XYZSN]\b", lambda match: self.words[match[0]], code).replace("OUTCOME", self.outcome())

    def writes(self):
        return {self.words[vector] for vector in re.findall(r"([YZ])\[i\] = ", self.body)}


def statement(rng, rows=ROWS, bodies=BODIES, kinds=("forall",) * 5 + ("call",) * 2 + ("between",) * 2):
    words = dict(zip("XYZ", rng.sample("uvwx", 3)), S=rng.choice(["alpha", "beta"]), N=rng.choice(["n", "n", "n", "d.n", "m"]))
    kind = rng.choice(kinds)
    if kind == "forall":
        return Statement(rng.choice(rows), rng.choice(bodies), words)
    return Statement(None, rng.choice(CALLS if kind == "call" else BETWEEN), words)


def opening(rng):
    """Loops that must share a pass, whatever follows them: no row uses what another row writes."""
    group = [statement(rng, UPWARD_ROWS, rng.choice([PRODUCTS[:1], ELEMENTWISE]), ["forall"])]
    source = {group[0].words["X"]} if group[0].body in PRODUCTS else set()
    for bodies in rng.choice([[ELEMENTWISE], [REDUCTIONS], [ELEMENTWISE, REDUCTIONS]]):
        while (follower := statement(rng, UPWARD_ROWS, bodies, ["forall"])).writes() & source:
            pass
        group.append(follower)
    for member in group:
        member.is_fused = True
    return group


def sequence(rng, number):
    fused = opening(rng) if number % 3 == 0 else []
    statements = "\n".join(each.text() for each in fused + [statement(rng) for _ in range(rng.randint(3, 7) - len(fused))])
    return f"""
void sequence_{number}(Data& d) {{
  double *u = d.vectors[0], *v = d.vectors[1], *w = d.vectors[2], *x = d.vectors[3], *next = u;
  double alpha = 2, beta = -1, sum = 1, most = 0, t = 5;
  int n = d.n, m = d.m, i = 7, count = 0;
{statements}
  digest("results", Vec{{+alpha, +beta, +sum, +most, d.total, double(count){rng.choice(["", ", +t, double(i)"])}}});
}}"""


def main():
    seed, sequences = int(sys.argv[1]), int(sys.argv[2])
    rng = random.Random(seed)
    code = "\n".join(sequence(rng, number) for number in range(sequences))
    helpers = {"multiply": "PACKED", "dot": "DENSE", "axpy": "DENSE", "negate": "DENSE"}
    outcomes = {name: f"{kind}, CONFLICT?" if f"{name}(" in code else "UNREACHED" for name, kind in helpers.items()}
    print(PROLOGUE % {"folder": sys.path[0], **outcomes}, code, sep="\n")
    print("\nint main() {", *(f"  run({number}, sequence_{number});" for number in range(sequences)), "}", sep="\n")


main()
