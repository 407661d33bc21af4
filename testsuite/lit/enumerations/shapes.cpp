// Each enumeration has the shape that the Bandera paper gives it, and the answer of the plain loop.
// RUN: %quartet translate %s | grep -v '^ *//' | FileCheck %s
// RUN: %quartet translate --no-grouping %s | grep -v '^ *//' | FileCheck %s --check-prefix=PLAIN
// RUN: %quartet translate --explain %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: %same-output --require enumeration=global --require enumeration=local --require enumeration=dense_table \
// RUN:   --require enumeration=sparse_table --require enumeration=tables,packs=1,runs=2 --require enumeration=full %s
// RUN: %same-output --options=--no-grouping --formats auto --threads 2 %s
#include "../loops/fixture.h"

struct Nest {
  int low, high, step, loff, roff, stride;
};

#define PRAGMA(text) _Pragma(#text)
#define PRODUCT(method)                                                               \
  PRAGMA(sparse forall distribute(cyclic(k), cyclic(5)) onto(3, 2) enumerate(method)) \
  for (int i = s.high; i >= s.low; i -= s.step)                                       \
    for (int j = a.row[i] + s.loff; j <= a.row[i + 1] - s.roff; j += s.stride)        \
      y[i] += a.val[j] * x[a.col[j]];                                                 \
  digest(#method, y)

static void products(const Csr& a, Nest s, [[maybe_unused]] int k, const Vec& x, Vec& y) {
  PRODUCT(global);
  // CHECK-LABEL: quartet::Enumeration::global
  // CHECK:      for (long q_course = 0,
  // CHECK:        for (long q_offset = q_offsets.first;
  // CHECK-NEXT:     const long q_i = q_rows.g2l(
  // CHECK:          const long q_bound = q_RA[q_i + 1] - q_section.roff;
  // CHECK-NEXT:     for (long q_j = q_RA[q_i] + q_section.loff; q_j <= q_bound; q_j += q_section.stride) {
  // CHECK-NEXT:       const long q_slot = q_CS[q_j];
  // CHECK-NEXT:       if (q_slot > 0) {
  // CHECK-NEXT:         q_partial += q_Data[q_slot - 1] * q_X[q_Column[q_slot - 1]];
  // PLAIN:          for (long q_j = q_RA[q_i] + q_section.loff; q_j <= q_RA[q_i + 1] - q_section.roff;
  // PLAIN-NEXT:       if (q_CS[q_j] > 0) {
  // PLAIN-NEXT:         q_Y[q_i] += q_Data[q_CS[q_j] - 1] * q_X[q_Column[q_CS[q_j] - 1]];
  // WHY: BRS(cyclic(k), cyclic(5)) on a 3 x 2 mesh: {{.*}} g2l for each{{$}}
  // WHY: entries from the Vector Quartet; partial results are combined
  // WHY: indirections are grouped

  PRODUCT(local);
  // CHECK-LABEL: quartet::Enumeration::local
  // CHECK:      long q_i = q_rows.g2l(
  // CHECK-NEXT: for (long q_offset = {{.*}} q_i += q_rows.triplet.stride) {
  // CHECK-NOT:    g2l
  // CHECK:        q_CS[q_j]

  PRODUCT(dense_table);
  // CHECK-LABEL: quartet::Enumeration::dense_table
  // CHECK-NOT:  q_course
  // CHECK:      const long q_i = q_rows.dense_table[q_io];
  // CHECK:      if (q_slot > 0) {

  PRODUCT(sparse_table);
  // CHECK-LABEL: quartet::Enumeration::sparse_table
  // CHECK:      q_course
  // CHECK:      for (long q_j = q_sp_bounds[q_i]; q_j < q_bound; ++q_j) {
  // CHECK-NEXT:   const long q_slot = q_sp_index[q_j];
  // CHECK-NEXT:   q_partial += q_Data[q_slot] *

  PRODUCT(tables);
  // CHECK-LABEL: quartet::Enumeration::tables
  // CHECK-NOT:  q_course
  // CHECK:      q_rows.dense_table[q_io];
  // CHECK:      q_sp_index[q_j];

  PRODUCT(auto);
  // CHECK-LABEL: quartet::Enumeration::automatic
  // CHECK:      const long q_i = q_rows.is_full() ? q_io : q_rows.dense_table[q_io];
  // CHECK:      q_Data[q_j] * q_X[q_Column[q_j]]
  // WHY: in full if their stride turns out to be 1

#pragma sparse forall distribute(block, balanced) onto(2, 2) enumerate(full)
  for (int i = 0; i < a.rows; ++i)
    for (int j = a.row[i]; j < a.row[i + 1]; ++j) y[i] += a.val[j] * x[a.col[j]];
  digest("full", y);
  // CHECK-LABEL: quartet::Enumeration::full
  // CHECK:      for (long q_i = 0; q_i < q_rows.count; ++q_i) {
  // CHECK:        for (long q_j = q_Row[q_i]; q_j < q_bound; ++q_j) {
  // CHECK-NEXT:     q_partial += q_Data[q_j] * q_X[q_Column[q_j]];
}

int main() {
  const Csr a = irregular(3001, 2003, 5);
  const Vec x = numbers(a.cols, 1);
  Vec y = numbers(a.rows, 2);
  Lcg random{7};
  for (int trial = 0; trial < 20; ++trial) {
    const int low = random.below(40),
              high = trial % 2 == 0 ? a.rows - 1 - random.below(9) : low + random.below(30);
    const Nest s{low, high, 1 + random.below(7), random.below(3), 1 + random.below(3), 1 + random.below(3)};
    const int k = 1 + random.below(30);
#pragma sparse hold
    for (int it = 0; it < 2; ++it) products(a, s, k, x, y);
  }
}
