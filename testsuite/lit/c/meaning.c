// Where C++ would read the code around a forall in another way, or where only C can see a use of its result.
// RUN: cc -fopenmp -w %s -o %t.plain -lm && %t.plain > %t.wanted
// RUN: %qcc -fno-asm %s -o %t -lm 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: env OMP_NUM_THREADS=2 QUARTET_REPORT=%t.report %t | diff %t.wanted -
// RUN: grep -c '"format":"dense"' %t.report | grep -x 4
// RUN: %qcc --cc=clang -Wunreachable-code -Wno-unknown-attributes -Werror -fsyntax-only %s
#include <complex.h>
#include <limits.h>
#include <stdio.h>

enum { n = 200 };
static double x[n];
static int top, ids[4];

static void sizes_a_pointer(void) {
  int width = 0;
#pragma sparse forall
  for (int i = 0; i < n; ++i)
    if (i % 4 > width) width = i % 4;
  double(*rows)[width] = (void*)x;
  printf("%zu\n", sizeof *rows);
}

static void show(double* total) { printf("%g\n", *total); }

static void cleans_up(void) {
  __attribute__((cleanup(show))) double total = 0;
#pragma sparse forall
  for (int i = 0; i < n; ++i) total += i;
}

static void promotes_bit_fields(void) {
  static struct {
    unsigned level : 4, depth : 4;
  } nodes[n];
#pragma sparse forall
  for (int i = 0; i < n; ++i) x[i] = (i % 2 ? nodes[i].level : nodes[i].depth) - 5;
  printf("%g\n", x[7]);
}

static int next_id(void) { return 10 * top; }

static void keeps_its_order(void) {
#pragma sparse forall
  for (int i = 0; i < n; ++i) x[i] = i;
  ids[top++] = next_id();
  printf("%d\n", ids[0]);
}

__attribute__((optimize("-fwrapv"))) static void wraps(int most) {
// CHECK: :[[@LINE+1]]:{{.*}} warning: this forall has no effect: it has compiler options of its own
#pragma sparse forall
  for (int i = 0; i < n; ++i) x[i] = most + i > most;
  printf("%g\n", x[1]);
}

static void stays_in_c(void) {
  static float complex z[n] = {1 + 2 * I};
  double total = 0, counts[2] = {0};
// CHECK: :[[@LINE+1]]:{{.*}} warning: this forall has no effect: {{.*}} in another precision
#pragma sparse forall
  for (int i = 0; i < n; ++i) z[i] *= 0.1;
#pragma omp parallel reduction(+ : counts[:2])
  {
// CHECK: :[[@LINE+1]]:{{.*}} warning: this forall has no effect: {{.*}} parallel region that stays in C
#pragma sparse forall
#pragma omp for reduction(+ : total)
    for (int i = 0; i < n; ++i) total += i;
  }
  printf("%.9g %g\n", cimagf(z[0]), total);
}

int main(void) {
  sizes_a_pointer(), cleans_up(), promotes_bit_fields(), keeps_its_order(), wraps(INT_MAX), stays_in_c();
}
