// Variables that rows write, in each instantiation of a template.
// RUN: %quartet translate --dump=summary %s | FileCheck %s --match-full-lines --check-prefix=SUMMARY
// RUN: %quartet translate --dump=model %s | FileCheck %s --match-full-lines --check-prefix=MODEL

template <class T>
T measure(int n, const T* x, T& last) {
  T total = 0, most = 0, square = 0;
#pragma sparse forall
  for (int i = 0; i < n; ++i) {
    square = x[i] * x[i];
    total += square;
    if (x[i] > most) most = x[i];
  }
  last = square;
  return total / most;
}

template double measure(int, const double*, double&);
template long measure(int, const long*, long&);

// clang-format off
// SUMMARY:      forall at {{.*}}:8 in measure<double>
// SUMMARY-NEXT:   reads n, x, square, total, most
// SUMMARY-NEXT:   loop i from 0 by 1 while i < n
// SUMMARY-NEXT:     carries square = x[i] * x[i], from square
// SUMMARY-NEXT:     carries total = total + (x[i] * x[i]), from total
// SUMMARY-NEXT:     carries most = (most < x[i]) ? x[i] : most, from most
// SUMMARY-NEXT:     reads x[i]
// SUMMARY-NEXT:     reads x[i]
// SUMMARY-NEXT:     writes square = x[i] * x[i]
// SUMMARY-NEXT:     writes total = total + (x[i] * x[i])
// SUMMARY-NEXT:     reads x[i]
// SUMMARY-NEXT:     reads x[i] if most < x[i]
// SUMMARY-NEXT:     writes most = x[i] if most < x[i]

// MODEL:      forall at {{.*}}:8 in measure<double>
// MODEL-NEXT:   dense rows: i from 0 by 1 while i < n
// MODEL-NEXT:   private: square, kept
// MODEL-NEXT:   reduction: sum in total
// MODEL-NEXT:   reduction: maximum in most
// MODEL-NEXT: forall at {{.*}}:8 in measure<long>
// MODEL-NEXT:   dense rows: i from 0 by 1 while i < n
// MODEL-NEXT:   private: square, kept
// MODEL-NEXT:   reduction: sum in total
// MODEL-NEXT:   reduction: maximum in most
