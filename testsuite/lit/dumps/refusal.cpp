// A refusal has a place. The stages are printed even where it is an error.
// RUN: not %quartet translate --dump=summary %s | FileCheck %s --match-full-lines --check-prefix=SUMMARY
// RUN: not %quartet translate --dump=model %s | FileCheck %s --match-full-lines --check-prefix=MODEL
// RUN: not %quartet translate --dump=decision %s | FileCheck %s --match-full-lines --check-prefix=DECISION

void recurrence(int n, double* x) {
#pragma sparse forall target(device)
  for (int i = 1; i < n; ++i) {
    const double before = x[i - 1];
    x[i] += before;
  }
}

double weight(int i);

void opaque(int n, double* x) {
#pragma sparse forall
  for (int i = 0; i < n; ++i) x[i] = weight(i);
}

// clang-format off
// SUMMARY:      forall at {{.*}}:7 in recurrence
// SUMMARY-NEXT:   reads n, x
// SUMMARY-NEXT:   loop i from 1 by 1 while i < n
// SUMMARY-NEXT:     reads x[i - 1]
// SUMMARY-NEXT:     reads x[i]
// SUMMARY-NEXT:     writes x[i] = x[i] + x[i - 1]
// SUMMARY-NEXT: forall at {{.*}}:17 in opaque
// SUMMARY-NEXT:   reads n, x
// SUMMARY-NEXT:   loop i from 0 by 1 while i < n
// SUMMARY-NEXT:     writes x[i] = unknown
// SUMMARY-NEXT:   obstacle at {{.*}}:18: the body of 'weight' is not visible, so its effects are unknown

// MODEL:      forall at {{.*}}:7 in recurrence
// MODEL-NEXT:   as written at {{.*}}:9: each row reads an element of 'x' that another row writes
// MODEL-NEXT: forall at {{.*}}:17 in opaque
// MODEL-NEXT:   dense rows: i from 0 by 1 while i < n
// MODEL-NEXT:   makes calls that are not seen into

// DECISION:      forall at {{.*}}:7 in recurrence
// DECISION-NEXT:   not on the device at {{.*}}:9: each row reads an element of 'x' that another row writes
// DECISION-NEXT:   as written at {{.*}}:9: each row reads an element of 'x' that another row writes
// DECISION-NEXT: forall at {{.*}}:17 in opaque
// DECISION-NEXT:   strategy: Runs on threads
