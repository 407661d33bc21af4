// A forall as plain data, and the calls that run it. This header is C11 and C++17. quartet/forall.h fills it
// in for C++ sources. Zero is the default of every field. A run changes nothing in it but the fields that the
// library gives.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// QUARTET_ENUM(Use, read) gives quartet::Use::read in C++, and QuartetUse_read in C. It takes two to four
// names.
#ifdef __cplusplus
#define QUARTET_ENUM(Name, ...)              \
  namespace quartet {                        \
  enum class Name : uint8_t { __VA_ARGS__ }; \
  }                                          \
  typedef quartet::Name Quartet##Name
#define QUARTET_CLASS(name) quartet::name
namespace quartet {
class OnMesh;
namespace detail {
class DeviceTask;
struct Checker;
struct Executor;
struct HullVisitor;
struct RunVisitor;
struct EntryVisitor;
struct Workshare;
}  // namespace detail
}  // namespace quartet
#else
#define QUARTET_ENUMERATORS(N, a, b, c, d, ...) N##_##a, N##_##b, N##_##c, N##_##d
#define QUARTET_ENUM(Name, ...)                                              \
  enum { QUARTET_ENUMERATORS(Quartet##Name, __VA_ARGS__, unused, spare, ) }; \
  typedef uint8_t Quartet##Name
#define QUARTET_CLASS(name) void
#endif

QUARTET_ENUM(Shape, sparse, dense, original);

// *Work* is counted in entries. A row costs as much as a few: its bounds, its result, and often a
// mispredicted branch. A loop with less than the least work gets one thread and no kernel, and ends before a
// plan could tell that its matrix is unchanged. On fewer than the least rows, vectors gain less than their
// test costs.
enum { kQuartetRowWork = 4, kQuartetLeastWork = 4096, kQuartetLeastVectorisedRows = 128 };
// Shorter loops over a row of a dense block fill no vector.
enum { kQuartetLeastFeatures = 8 };

// A forall in the user's source.
typedef struct QuartetSite {
  const char* file;
  int line;
  QuartetShape shape;
  const char* format;  // null for auto
  const char* remark;  // what the translator recognised, or why it left the loop alone
  uint64_t number;     // given by the library
} QuartetSite;

// A *row* is the number of an iteration, from 0. A *counter* is the value of the user's loop variable.
typedef struct QuartetRows {
  long first, step;
  long count;  // negative if it cannot be told beforehand
#ifdef __cplusplus
  constexpr long counter(long row) const {
    using Bits = unsigned long;
    return static_cast<long>(static_cast<Bits>(first) + static_cast<Bits>(row) * static_cast<Bits>(step));
  }
  constexpr long last() const { return counter(count - 1); }
  constexpr long end() const { return counter(count); }
#endif
} QuartetRows;

// `write` includes updates. `scatter` is the array of a QuartetScatter, `reduce` the variable of a
// QuartetPartial.
QUARTET_ENUM(Use, read, write, scatter, reduce);
// A `selection` is a row list or a mask. Unlike the matrix, it may change between runs without notice.
QUARTET_ENUM(Role, none, pattern, values, selection);
// strided: each row touches `width` bytes, at evenly spaced addresses from `base` to `last`.
// within: any row may touch any byte from `base` up to `last`.
// indirect: only the inspector knows which elements, of `width` bytes. `base` is 0 if each row has its own.
QUARTET_ENUM(AccessKind, strided, within, indirect);

enum { kQuartetMaxAccesses = 64 };

// What the loop reads or writes through one name.
typedef struct QuartetAccess {
  const char* name;
  uintptr_t base, last;
  size_t width;
  QuartetUse use;
  QuartetAccessKind kind;
  QuartetRole role;
  bool is_unaliased : 1;  // proven to overlap no write
  // It is read ahead of its row, for an address or a condition, so that even its own row may not write it.
  bool feeds_control : 1;
  bool is_in_source : 1;     // the source of the product reads it
  bool is_uninspected : 1;   // `within`, and left out by the inspector
  bool is_in_every_row : 1;  // `strided`, and all its elements exist
  // What it reads of the loop's compressed rows: their bounds; base[entry]; base[columns[entry]].
  bool is_row_bounds : 1, is_at_entry : 1, is_at_column : 1;
  // The rest matter only on ranks.
  bool is_unsure : 1;          // it may name elements that the loop skips, and that do not exist
  bool is_exact : 1;           // it names just the numbers that the loop reads, so ranks can compare them
  bool is_floating : 1;        // no access to integers can meet it
  bool is_source_element : 1;  // the source reads nothing of it but base[column]
  bool is_uncompared : 1;      // it finds addresses, or numbers that are overwritten unread
  bool is_also_strided : 1;    // `strided` accesses name all that it does
  uint8_t skipped_size;        // of its elements, if it names some that it may not write; else 0
  long skipping_rows;          // so many at the end of the loop do not make this `strided` access
#ifdef __cplusplus
  using Kind = QuartetAccessKind;
#endif
} QuartetAccess;

// The *inspector* follows the rows in [first, end) with the user's own bounds and indices, and tells a
// visitor what they would touch and which entries they have. It writes nothing. See quartet/inspector.h.
typedef struct QuartetInspector {
  const void* context;  // null if there is none
  void (*hulls)(const void* context, const QuartetRows* rows, long first, long end,
                QUARTET_CLASS(detail::HullVisitor) * visitor);
  void (*runs)(const void* context, const QuartetRows* rows, long first, long end,
               QUARTET_CLASS(detail::RunVisitor) * visitor);
  void (*entries)(const void* context, const QuartetRows* rows, long first, long end,
                  QUARTET_CLASS(detail::EntryVisitor) * visitor);
} QuartetInspector;

// The inspector depends only on these words, the rows, and the arrays that have a role. Whatever else it
// touches keeps its distance from the base of its access.
typedef struct QuartetKey {
  uint64_t form;  // equal for inspectors that differ only in the words
  const uint64_t* words;
  int count;  // 0 if nothing may be kept between runs
} QuartetKey;

enum { kQuartetMaxKeyWords = 48 };

typedef struct QuartetRowFunction {
  const void* context;
  long (*call)(const void* context, long counter);
} QuartetRowFunction;

// How a row combines its entries. Or-and runs as plus-times on zeros and ones.
QUARTET_ENUM(Semiring, plus_times, min_plus, max_times);
QUARTET_ENUM(Scalar, float32, float64, complex64, complex128);
// gather: the entry loop combines value (x) source[column] over a row's entries.
// scatter: the loop's only effect is to combine those terms into target[t], for each entry's own t.
// general: the entry loop combines terms of its own, which a QuartetTerm computes.
QUARTET_ENUM(ProductKind, none, gather, scatter, general);

enum { kQuartetSliceLanes = 32, kQuartetMostValues = 64 };

// One entry for each *live* lane of a slice.
typedef struct QuartetStep {
  long first_column;
  // Counted from the first. A dead lane repeats the lowest live one's. Null if lane k has the k-th.
  const uint32_t* columns;
  const void* const* values;  // for each value that an entry has, those of all lanes
  uint32_t live;
} QuartetStep;

// Some consecutive rows, each of which has one or more neighbouring lanes.
typedef struct QuartetSlice {
  // Lane k has the row whose counter is first_counter + k, or else counters[k]. A lane with no entry is
  // given a row that has one.
  long first_counter;
  const long* counters;
  uint32_t heads;  // a bit for the first lane of each row
  int step_count;
  const QuartetStep* steps;
  void (*take_more_steps)(struct QuartetSlice* self);  // replaces them; null if they are the last
} QuartetSlice;

// See quartet/general_product.h.
typedef struct QuartetTerm {
  void (*run_slice)(const void* context, QuartetSlice* slice, void* results);  // a result for each row
  // Of what one entry adds to a total, for QUARTET_CHECK.
  double (*magnitude)(const void* context, long counter, long column, const double* values, int total);
  int result_bytes, values;
  int loads, operations, branches;  // for each entry
} QuartetTerm;

// Asks for the source at columns `base + index[k]`, for k in [first, end). The k-th goes to out[k] if
// `compact`, else to out[index[k]]. A null `index` stands for index[k] = k.
typedef struct QuartetSourceRequest {
  const uint32_t* index;
  long first, end, base;
  bool compact;
  void* out;
} QuartetSourceRequest;

// The loop as a product of the inspector's entries with a vector.
typedef struct QuartetProduct {
  QuartetProductKind kind;
  QuartetSemiring semiring;
  QuartetScalar scalar;
  const void* source;  // a vector, or the context of `evaluate` or `term`
  void (*evaluate)(const void* source, const QuartetSourceRequest* request);
  uintptr_t target;
  uintptr_t output;  // if all that a row does is to store 0 + its sum: where the first row's goes
  const QuartetTerm* term;
#ifdef __cplusplus
  using Kind = QuartetProductKind;
#endif
} QuartetProduct;

typedef struct QuartetIndexArray {
  const void* data;
  uint8_t size;  // of an element
  bool is_signed;
} QuartetIndexArray;

typedef struct QuartetCsrOptions {
  long entry_base;   // the row bound that names columns[0]
  bool negated;      // each value counts with the opposite sign
  bool only_bounds;  // the loop skips or transforms entries, so the arrays only bound what it reads
} QuartetCsrOptions;

// Row k's entries are columns[j] and values[j], for j from starts[k] up to ends[k].
typedef struct QuartetCsr {
  bool is_given;
  QuartetIndexArray starts, ends, columns;
  const void* values;
  size_t value_size;  // 0 if there are no values
  bool values_are_floating;
  QuartetCsrOptions options;
} QuartetCsr;

// Its row k starts at element k * spacing.
typedef struct QuartetDenseMatrix {
  const void* first;
  long spacing;
} QuartetDenseMatrix;

typedef struct QuartetDenseOptions {
  double scale;           // of each term
  double alpha;           // of each sum
  bool starts_at_zero;    // otherwise a sum is its terms alone
  bool skips_empty_rows;  // they are not written
} QuartetDenseOptions;

// The whole loop as output = alpha * A * source + beta * addend, where A is its compressed rows.
typedef struct QuartetDenseProduct {
  long width;  // of the dense matrices; 0 if the loop is no such product
  QuartetScalar scalar;
  QuartetDenseMatrix source, output, addend;  // the last two are indexed by counter
  QuartetDenseOptions options;
  bool has_addend;
  double beta;
} QuartetDenseProduct;

// A *strip* is the rows that one call of the body runs. A *part* is the consecutive rows that one thread
// runs, strip after strip.
typedef struct QuartetStrip {
  long first_row, first_counter;
  int size, part;
  const int32_t* listed_rows;  // by their distances from the first, if they are not consecutive
  const void* results;         // of a kernel, one for each row
  const QUARTET_CLASS(detail::Checker) * checker;
} QuartetStrip;

typedef void (*QuartetBodyCall)(const void* body, const QuartetStrip* strip);

// The body with its own entry loop, with a kernel's results, and with both. Any but the first may be null.
typedef struct QuartetBodyCalls {
  QuartetBodyCall in_place, kernel, check;
} QuartetBodyCalls;

// A variable of which each part computes its own value.
typedef struct QuartetPartial {
  // Forgets the results of the parts in [first_part, parts). With first_part 0, also makes room for them.
  void (*reset)(struct QuartetPartial* self, int first_part, int parts);
  // Into the variable, in the order of the parts.
  void (*merge)(struct QuartetPartial* self);
  // A *summary* stands for the results of all parts, in bytes that can go to another rank. Zeros stand for no
  // result. Adopting one makes it the result of a part.
  void (*summarise)(const struct QuartetPartial* self, void* summary);
  void (*adopt)(struct QuartetPartial* self, int part, const void* summary);
  size_t summary_bytes;  // 0 if there can be none
  bool needs_row_order;  // its parts must be consecutive rows
  bool is_last_value;
} QuartetPartial;

// One part's private copy of the bytes in [begin, end), which lies `shift` bytes away from them.
typedef struct QuartetScatterBuffer {
  uintptr_t begin, end, shift;
} QuartetScatterBuffer;

// An array into whose elements any row may combine.
typedef struct QuartetScatter {
  int access;
  uintptr_t base;
  size_t element_size;
  // Both are null if the combination cannot be made in private buffers.
  void (*clear)(void* buffer, size_t elements);
  void (*combine)(void* target, const void* buffer, size_t elements);
  // Given by the library: how far from the array lies the copy that takes its place. Mostly 0.
  uintptr_t shift;
  // Given by the library, for each part. Null if all write directly.
  const QuartetScatterBuffer* buffers;
  int parts;
} QuartetScatter;

// What only ranks need to know of a loop.
typedef struct QuartetRankFacts {
  uint64_t scalars;       // a hash of those that it reads
  uint64_t other_inputs;  // likewise of those that it may read
  const char* obstacle;   // why it cannot be split
  bool has_unlisted_reads;
} QuartetRankFacts;

typedef struct QuartetLoop {
  QuartetSite* site;
  QuartetRows rows;

  // What it touches.
  const QuartetAccess* accesses;
  int access_count;
  QuartetInspector inspector;
  QuartetKey key;
  QuartetRowFunction offsets, lengths;  // where a row's entries start, or how many it has

  // What kernels can do for it.
  QuartetProduct product;
  QuartetDenseProduct dense;
  QuartetCsr csr;

  // Its statements and their results.
  const void* body;
  QuartetBodyCalls consecutive, listed;
  QuartetBodyCall vectorised;  // for consecutive.kernel if there is one, else for consecutive.in_place
  QuartetBodyCall wide;        // for consecutive.in_place, with the loops inside its entry loop vectorised
  long features;               // how often those go round; 0 if that is a constant
  QuartetPartial* const* partials;
  QuartetScatter* const* scatters;
  int partial_count, scatter_count;
  size_t stack_bytes;         // of its large variables
  bool has_variable_arrays;   // on the stack
  bool has_opaque_calls;      // with effects that no access lists, so that no row may be run twice
  bool is_ordered;            // rows may depend on earlier ones
  bool writes_source_early;   // a sweep's row does, before its entry loop ends
  bool is_declared_parallel;  // by an OpenMP directive that lets any thread run any row
  bool may_fuse;              // it has no opaque call, order or scatter, and lists all that it reads

  // Where it is to run. A program links only the executors that its loops name.
  const QUARTET_CLASS(detail::Executor) * executor;  // null for threads
  const QUARTET_CLASS(OnMesh) * mesh;                // null unless a clause or an option asks for one
  QUARTET_CLASS(detail::DeviceTask) * device;
  QuartetRankFacts on_ranks;
} QuartetLoop;

typedef void (*QuartetTask)(const void* context, int thread, int threads);

// The threads that a loop may use. The library makes no OpenMP call, as the program may have been built with
// either g++ or clang++, whose OpenMP libraries do not know each other's teams.
typedef struct QuartetThreads {
  int count;
  // Calls quartet_run_task() on up to `count` threads, between quartet_fork() and quartet_join().
  void (*launch)(int count, QuartetTask task, const void* context);
  void (*barrier)(void);
  // If the caller is in one of the program's own teams: its number there, and what that team shares if all
  // of its threads run this loop together, as under `omp for`.
  bool is_in_team;
  int thread_number;
  QUARTET_CLASS(detail::Workshare) * workshare;
} QuartetThreads;

// What the library remembers from quartet_begin() to quartet_end().
typedef struct QuartetRun {
  uint64_t state[14];
} QuartetRun;

// What an inspector in C tells, of the access or the entry. `value` is null, or a real and an imaginary part.
typedef struct QuartetVisitor {
  void* state;
  void (*touch)(void* state, int access, const void* first, size_t bytes);
  void (*entry)(void* state, long target, long column, const double* value);
} QuartetVisitor;

typedef struct QuartetRowInspector {
  const void* context;
  void (*inspect)(const void* context, long counter, const QuartetVisitor* visitor);
} QuartetRowInspector;

#ifdef __cplusplus
extern "C" {
#endif

// These two bracket a forall, with the loop as written if that is run.
void quartet_begin(QuartetRun* run, QuartetSite* site, const QuartetRows* rows);
void quartet_end(QuartetRun* run);
// For a loop that is too small to gain: whether it may run as written without being described.
bool quartet_skip(QuartetRun* run, long entries);
// While this is 0, the answer would be yes, and such a loop need not even be bracketed. Read it atomically.
extern int quartet_small_loop_watchers;
// For a loop that has rows. False, with nothing changed, if it must run as written.
bool quartet_run(QuartetRun* run, const QuartetLoop* loop, const QuartetThreads* threads);

// Two ways to give a loop its inspector without C++. `rows` must outlive the run. The second is for a gather
// that touches nothing indirectly but its compressed rows, whose indices have 32 or 64 bits, and its source.
void quartet_inspect_rows(QuartetLoop* loop, const QuartetRowInspector* rows);
void quartet_inspect_csr(QuartetLoop* loop);

// One thread of the team opens it, for one run.
QUARTET_CLASS(detail::Workshare) * quartet_open_workshare(int threads);

// These pass the caller's floating-point modes on to the threads.
uint32_t quartet_fork(void);
void quartet_run_task(uint32_t modes, QuartetTask task, const void* context, int thread, int threads);
void quartet_join(uint32_t modes);

#ifdef __cplusplus
}

namespace quartet {

using Site = QuartetSite;
using Access = QuartetAccess;
inline constexpr int kMaxAccesses = kQuartetMaxAccesses;

namespace detail {

using ProductForm = QuartetProduct;
using SourceRequest = QuartetSourceRequest;
using IndexArray = QuartetIndexArray;
using CsrArrays = QuartetCsr;
using StripData = QuartetStrip;

}  // namespace detail
}  // namespace quartet
#endif
