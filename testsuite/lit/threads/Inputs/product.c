// y = A x, with the sum of y, through quartet/description.h alone. It exits with 1 on a wrong answer.
#include <omp.h>
#include <quartet/description.h>
#include <string.h>

enum { kRows = 20000, kWidth = 3, kMostParts = 8 };
enum { kX, kY, kRow, kCol, kVal };

static int row[kRows + 1], col[kRows * kWidth];
static double val[kRows * kWidth], vectors[2 * kRows], expected[2 * kRows];

typedef struct {
  QuartetPartial partial;
  double *total, of_parts[kMostParts];
} Sum;

typedef struct {
  const double* x;
  double* y;
  Sum* sum;
} Body;

static double row_sum(long i, const double* x) {
  double s = 0;
  for (int j = row[i]; j < row[i + 1]; ++j) s += val[j] * x[col[j]];
  return s;
}

static double plain_product(const double* x, double* y) {
  double total = 0;
  for (int i = 0; i < kRows; ++i) total += y[i] = row_sum(i, x);
  return total;
}

static void run_strip(const void* context, const QuartetStrip* strip) {
  const Body* body = context;
  const double* results = strip->results;
  for (int k = 0; k < strip->size; ++k) {
    const long i = strip->first_counter + k;
    body->sum->of_parts[strip->part] += body->y[i] = results ? 0 + results[k] : row_sum(i, body->x);
  }
}

static void reset(QuartetPartial* self, int first_part, int parts) {
  (void)parts;
  for (int part = first_part; part < kMostParts; ++part) ((Sum*)self)->of_parts[part] = 0;
}

static void merge(QuartetPartial* self) {
  for (int part = 0; part < kMostParts; ++part) *((Sum*)self)->total += ((Sum*)self)->of_parts[part];
}

static void inspect_row(const void* x, long i, const QuartetVisitor* visitor) {
  visitor->touch(visitor->state, kRow, &row[i], 2 * sizeof *row);
  for (int j = row[i]; j < row[i + 1]; ++j) {
    visitor->touch(visitor->state, kCol, &col[j], sizeof *col);
    visitor->touch(visitor->state, kVal, &val[j], sizeof *val);
    visitor->touch(visitor->state, kX, (const double*)x + col[j], sizeof(double));
    visitor->entry(visitor->state, i, col[j], (const double[]){val[j], 0});
  }
}

static void launch(int count, QuartetTask task, const void* context) {
  const uint32_t modes = quartet_fork();
#pragma omp parallel num_threads(count)
  quartet_run_task(modes, task, context, omp_get_thread_num(), omp_get_num_threads());
  quartet_join(modes);
}

static void barrier(void) {
#pragma omp barrier
}

static QuartetAccess read_of(const char* name, const void* base, size_t width, QuartetRole role) {
  return (QuartetAccess){.name = name,
                         .base = (uintptr_t)base,
                         .width = width,
                         .kind = QuartetAccessKind_indirect,
                         .role = role,
                         .is_in_source = role == QuartetRole_none,
                         .is_row_bounds = base == row};
}

static double product(QuartetSite* site, const double* x, double* y) {
  double total = 0;
  Sum sum = {{.reset = reset, .merge = merge}, &total, {0}};
  const Body body = {x, y, &sum};
  const QuartetAccess accesses[] = {
      [kX] = read_of("x", x, sizeof *x, QuartetRole_none),
      [kY] = {"y", (uintptr_t)y, (uintptr_t)&y[kRows - 1], sizeof *y, .use = QuartetUse_write},
      [kRow] = read_of("row", row, sizeof *row, QuartetRole_pattern),
      [kCol] = read_of("col", col, sizeof *col, QuartetRole_pattern),
      [kVal] = read_of("val", val, sizeof *val, QuartetRole_values)};
  const uint64_t key[] = {(uintptr_t)row, (uintptr_t)col, (uintptr_t)val};
  QuartetLoop loop = {
      .site = site,
      .rows = {0, 1, kRows},
      .accesses = accesses,
      .access_count = 5,
      .key = {(uint64_t)site->line, key, 3},
      .product = {QuartetProductKind_gather, QuartetSemiring_plus_times, QuartetScalar_float64, .source = x},
      .body = &body,
      .consecutive = {run_strip, run_strip, NULL},
      .partials = (QuartetPartial*[]){&sum.partial},
      .partial_count = 1};
  const QuartetRowInspector rows = {x, inspect_row};
  if (site->line == 1) {
    loop.csr = (QuartetCsr){true, {row, 4, true}, {row + 1, 4, true}, {col, 4, true}, val, 8, true, {0}};
    quartet_inspect_csr(&loop);
  } else {
    quartet_inspect_rows(&loop, &rows);
  }
  QuartetRun run;
  quartet_begin(&run, site, &loop.rows);
  if (!quartet_run(&run, &loop, &(QuartetThreads){.count = 2, .launch = launch, .barrier = barrier}))
    total = plain_product(x, y);
  quartet_end(&run);
  return total;
}

static bool is_right(QuartetSite* site, int y_offset) {
  for (int i = 0; i < 2 * kRows; ++i) vectors[i] = expected[i] = i % 5;
  return product(site, vectors, vectors + y_offset) == plain_product(expected, expected + y_offset) &&
         memcmp(vectors, expected, sizeof vectors) == 0;
}

int main(void) {
  static QuartetSite sites[] = {{.file = "product.c", .line = 1}, {.file = "product.c", .line = 2}};
  for (int j = 0; j < kRows * kWidth; ++j) col[j] = (j / kWidth + j % kWidth * 7) % kRows, val[j] = j % 4 - 1;
  for (int i = 0; i <= kRows; ++i) row[i] = i * kWidth;
  bool are_right = true;
  for (int run = 0; run < 6; ++run) {
    if (run == 4) val[777] = 2;
    are_right &= is_right(&sites[0], kRows) && is_right(&sites[1], kRows);
  }
  return are_right && is_right(&sites[0], 100) ? 0 : 1;
}
