// The description that the translator gives of a nest over a Csr, shared by the tests' loops.
#pragma once

#include "quartet/forall.h"
#include "testsuite/unit/engine/fixture.h"

namespace quartet::test {

// The accesses are the output, the input vector, and then these three.
enum : int { kOutput, kInput, kRow, kCol, kVal, kExtra };

inline void add_accesses(Forall& loop, std::initializer_list<AccessBuilder> accesses) {
  for (const AccessBuilder& access : accesses) loop.access(access) = access;
}

inline AccessBuilder row_access(const Csr& a) {
  return indirect("row", Use::read, at(a.row, 0)).pattern().read_ahead();
}
inline AccessBuilder col_access(const Csr& a) {
  return indirect("col", Use::read, at(a.col, 0)).pattern().at_entry().read_ahead();
}
inline AccessBuilder val_access(const Csr& a) {
  return indirect("val", Use::read, at(a.val, 0)).values().at_entry();
}

template <class Visitor>
void touch_row(const Csr& a, long i, Visitor& q) {
  q.touch(kRow, at(a.row, i), 2);
  q.touch(kCol, at(a.col, a.row[i]), a.row[i + 1] - a.row[i]);
  q.touch(kVal, at(a.val, a.row[i]), a.row[i + 1] - a.row[i]);
}

template <class Visitor>
void inspect_row(const Csr& a, const double* x, long i, Visitor& q) {
  touch_row(a, i, q);
  for (long j = a.row[i]; j < a.row[i + 1]; ++j) {
    q.touch(kInput, at(x, a.col[j]));
    q.entry(a.col[j], a.val[j]);
  }
}

// A forall over the rows of `a` that writes y[i] and reads x by column.
class Nest {
 public:
  Nest(Site& site, const Rows& rows, const Csr& a, const double* x, const double* y,
       const AccessBuilder& extra = within("nothing", Use::read, Extent()).uninspected())
      : inspect_{a, x}, offsets_{a}, loop_(site, rows) {
    add_accesses(
        loop_, {strided("y", Use::write, at(y, loop_.first()), at(y, loop_.last())).in_every_row(),
                indirect("x", Use::read, x).in_source(), row_access(a), col_access(a), val_access(a), extra});
    loop_.inspector(inspect_);
    loop_.key(1, at(a.row, 0), at(a.col, 0), at(a.val, 0));
    loop_.offsets(offsets_);
  }

  Forall& loop() { return loop_; }

 private:
  struct Inspect {
    const Csr& a;
    const double* x;
    template <class Visitor>
    void operator()(long i, Visitor& q) const {
      inspect_row(a, x, i, q);
    }
  } inspect_;
  struct Offsets {
    const Csr& a;
    long operator()(long i) const { return a.row[i]; }
  } offsets_;
  Forall loop_;
};

// The user's entry loop, unless a kernel has run it.
template <class Strip>
double row_sum(Strip& strip, int k, const Csr& a, int i, const double* x) {
  double s = 0;
  if (!strip.fold(LocalSum{}, s, k)) {
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];
    strip.verify(s, k);
  }
  return s;
}

}  // namespace quartet::test
