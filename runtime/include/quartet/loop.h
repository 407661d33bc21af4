// A forall as plain data: what the templates of quartet/forall.h hand to the library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quartet/access.h"
#include "quartet/rows.h"
#include "quartet/strategy.h"
#include "quartet/strip.h"
#include "quartet/team.h"
#include "quartet/walk.h"

namespace quartet {

enum class Shape : std::uint8_t { sparse, dense, original };

class OnMesh;

// A forall in the user's source.
struct Site {
  constexpr Site(const char* source_file, int source_line, Shape loop_shape, const char* pinned_format,
                 const char* description)
      : file(source_file), line(source_line), shape(loop_shape), format(pinned_format), remark(description) {}

  const char* file;
  int line;
  Shape shape;
  const char* format;                // null for auto
  const char* remark;                // what the translator recognised, or why it left the loop alone
  mutable std::uint64_t number = 0;  // given by the library
};

struct CsrOptions {
  long entry_base = 0;   // the row bound that names columns[0]
  bool negated = false;  // each value counts with the opposite sign
  // False if the loop skips or transforms entries; the arrays then only bound what it reads.
  bool gives_terms = true;
};

struct BlockOptions {
  double scale = 1;               // of each term
  double alpha = 1;               // of each sum
  bool starts_at_zero = false;    // otherwise a sum is its terms alone
  bool skips_empty_rows = false;  // they are not written
};

// Row k starts at first + k * spacing.
template <class T>
struct Block {
  const T* first;
  long spacing;
};
template <class T>
Block<T> block(const T* first, long spacing) {
  return {first, spacing};
}

namespace detail {

struct Walk {
  const void* object = nullptr;
  WalkCall<HullWalker> hulls = nullptr;
  WalkCall<RunWalker> runs = nullptr;
  WalkCall<EntryWalker> entries = nullptr;
};

struct RowFunction {
  const void* object = nullptr;
  long (*call)(const void* object, long counter) = nullptr;
};

// A request for the source of a product at columns `base + index[k]`, for k in [first, end). The k-th goes to
// out[k] if `compact`, else to out[index[k]]. A null `index` stands for index[k] = k.
struct SourceRequest {
  const std::uint32_t* index;
  long first, end, base;
  bool compact;
  void* out;
};

// The entry loop, seen as a product of the matrix with a source vector.
struct ProductForm {
  enum class Kind : std::uint8_t { none, gather, transposed };

  Kind kind = Kind::none;
  Semiring semiring = Semiring::plus_times;
  Scalar scalar = Scalar::float64;
  const void* source = nullptr;  // a vector, or if there is `evaluate`, a function of the column
  void (*evaluate)(const void* source, const SourceRequest& request) = nullptr;
  Address target = 0;
  Address output = 0;  // if all that a row does is to store its sum: where the first row's goes
};

// The whole loop, seen as output = alpha * A * source + beta * addend. The matrix is in CsrArrays.
struct BlockForm {
  long width = 0;  // of the blocks; 0 if the loop is no such product
  Scalar scalar = Scalar::float64;
  Block<void> source = {}, output = {}, addend = {};  // the last two are indexed by counter
  BlockOptions options;
  bool has_addend = false;
  double beta = 1;
};

struct IndexArray {
  const void* data = nullptr;
  std::uint8_t size = 0;  // of an element
  bool is_signed = false;
};

template <class Index>
IndexArray index_array(const Index* data) {
  return {data, sizeof(Index), std::is_signed_v<Index>};
}

struct CsrArrays {
  bool given = false;
  IndexArray starts, ends, columns;
  const void* values = nullptr;
  std::size_t value_size = 0;  // 0 if there are no values
  bool values_are_floating = false;
  CsrOptions options;
};

// The instantiations of the body for one arrangement of rows. Those that the loop cannot use are null.
struct BodyCalls {
  BodyCall in_place = nullptr, kernel = nullptr, check = nullptr;
};

// Something that the parts compute separately and merge afterwards.
class Partial {
 public:
  enum class Kind : std::uint8_t { any_order, row_order, last, scatter };

  Partial(const Partial&) = delete;
  Partial& operator=(const Partial&) = delete;

  // Forgets the results of parts in [first_part, parts). With first_part 0, also makes room for them.
  virtual void reset(int first_part, int parts) = 0;

  // A *summary* stands for the results of all parts, in bytes that can go to another rank. Zeros stand for no
  // result. Its size is 0 if there can be none.
  virtual std::size_t summary_bytes() const { return 0; }
  virtual void summarise(void* /*summary*/) const {}
  // Makes it the result of one part.
  virtual void adopt(int /*part*/, const void* /*summary*/) {}

  Kind kind;
  Partial* next;

 protected:
  Partial(Kind partial_kind, Partial*& list) : kind(partial_kind), next(list) { list = this; }
  ~Partial() = default;
};

class ScatterPartial : public Partial {
 public:
  // One part's private copy of the elements in `covered`, which lies `shift` bytes away from them.
  struct Buffer {
    Extent covered;
    Address shift = 0;
  };

  void reset(int /*first_part*/, int /*parts*/) final {}

  int access = 0;
  Address base = 0;
  std::size_t element_size = 0;
  // Both are null if the combination cannot be made in private buffers.
  void (*clear)(void* buffer, std::size_t elements) = nullptr;
  void (*combine)(void* target, const void* buffer, std::size_t elements) = nullptr;
  bool has_tie_rule = false;        // of equal terms, their order picks the winner
  const Buffer* buffers = nullptr;  // for each part; null if all write directly
  int parts = 1;

 protected:
  explicit ScatterPartial(Partial*& list) : Partial(Kind::scatter, list) {}
  ~ScatterPartial() = default;
};

class Crew;
class DeviceTask;
struct Loop;
struct Meeting;
struct ReportLine;
struct RunRecord;
struct WaitingStatement;

// Runs a loop elsewhere than on the host's threads alone. False, with nothing changed, if it leaves it to
// them.
using BackEnd = bool (*)(Loop& loop, const Crew& crew, RunRecord& record);

// What only ranks need to know of a loop.
struct RankFacts {
  std::uint64_t scalars = 0;       // a hash of those that it reads
  std::uint64_t other_inputs = 0;  // likewise of those that it may read
  const char* obstacle = nullptr;  // why it cannot be split
  bool has_unlisted_reads = false;
  bool is_in_team = false;
};

inline constexpr int kMaxKeyWords = 48;

// The tables are valid only up to their counts
struct Loop {
  Loop(const Site& loop_site, const Rows& loop_rows) : site(&loop_site), rows(loop_rows) {}

  const Site* site;
  Rows rows;
  int access_count = 0;
  int key_words = 0;  // 0 if nothing may be kept between runs
  Walk walk;
  RowFunction offsets, lengths;
  ProductForm product;
  BlockForm block;
  CsrArrays csr;
  const OnMesh* mesh = nullptr;  // null unless a clause or an option asks for one
  BackEnd back_end = nullptr;    // set by generated code, so that a program links only those it uses
  DeviceTask* device = nullptr;  // if that is the device's
  RankFacts on_ranks;
  long first_ordinal = 0;  // if `rows` are a slice of the user's loop: how many come before them
  Partial* partials = nullptr;
  bool has_opaque_calls = false;
  bool has_variable_arrays = false;
  bool ordered = false;

  const void* body = nullptr;
  BodyCalls consecutive, listed;
  BodyCall wide = nullptr;  // vectorised: for consecutive.kernel if there is one, else for in_place

  // Fusion: see runtime/fusion/group.h.
  bool may_fuse = false;  // and so every element that it reads is among its accesses
  bool is_fused = false;  // an earlier loop has run it
  const WaitingStatement* waiting = nullptr;
  Loop* follower = nullptr;
  int doubted_followers = 0;  // unless 0, their accesses start here, and may meet those that the leader walks

  // For each thread that runs the body: see runtime/threads/caller.h. Both are 0 for most loops.
  std::uint32_t float_modes = 0;
  std::size_t stack_bytes = 0;

  Team team;  // the most threads that the loop may use
  void (*barrier)() = nullptr;
  Meeting* meeting = nullptr;  // if the loop is shared with the present team
  int member = 0;              // this thread's number in that team
  int turns_taken = 0;
  int thread_number = 0;  // if it runs alone inside a team

  // What the library remembers between begin_loop() and end_loop().
  ReportLine* report_line = nullptr;
  double start_seconds = 0;

  Access accesses[kMaxAccesses];
  std::uint64_t key[kMaxKeyWords];
};

void begin_loop(Loop& loop);
// False if the loop must run as written; nothing has then been changed.
bool run_loop(Loop& loop);
void end_loop(Loop& loop);

// For a loop that a team shares: one thread opens the meeting, and each puts it in its own Loop.
Meeting* open_meeting(int members);
// Bracket a merge, so that the members of a meeting make theirs one at a time, in order.
void await_turn(Loop& loop);
void pass_turn(Loop& loop);

void merge_scatter(const Loop& loop, const ScatterPartial& scatter);

}  // namespace detail
}  // namespace quartet
