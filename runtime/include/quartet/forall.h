// All that generated C++ calls. docs/architecture.md shows how the pieces fit together.
#pragma once

#include <new>

#include "quartet/access.h"
#include "quartet/features.h"
#include "quartet/general_product.h"
#include "quartet/generated.h"
#include "quartet/hold.h"
#include "quartet/inspector.h"
#include "quartet/lanes.h"
#include "quartet/mesh.h"
#include "quartet/offer.h"
#include "quartet/on_ranks.h"
#include "quartet/openmp.h"
#include "quartet/partials.h"
#include "quartet/postponed.h"
#include "quartet/resident.h"
#include "quartet/rows.h"
#include "quartet/sweep_strip.h"

namespace quartet {
namespace detail {

template <class T>
constexpr Scalar scalar_of() {
  using Real = typename RealPart<T>::Type;
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>, "no kernel has this type");
  if (kIsComplex<T>) return std::is_same_v<Real, float> ? Scalar::complex64 : Scalar::complex128;
  return std::is_same_v<Real, float> ? Scalar::float32 : Scalar::float64;
}

template <class T, class Source>
void evaluate_source(const void* source, const SourceRequest* request) {
  const Source& at_column = *static_cast<const Source*>(source);
  const auto [index, first, end, base, compact, buffer] = *request;
  T* const out = static_cast<T*>(buffer);
  if (index == nullptr) {
    for (long k = first; k < end; ++k) out[k] = static_cast<T>(at_column(base + k));
  } else {
    for (long k = first; k < end; ++k)
      out[compact ? k : index[k]] = static_cast<T>(at_column(base + index[k]));
  }
}

template <class Function>
QuartetRowFunction row_function(const Function& function) {
  return {&function, [](const void* context, long counter) {
            return static_cast<long>((*static_cast<const Function*>(context))(counter));
          }};
}

// The entries, up to its last row, of a loop that is too small to gain; otherwise negative.
// `offsets(counter)` is where a row's entries start. It is null for a dense vector loop.
template <class Offsets>
[[gnu::always_inline]] inline long entries_if_small(const QuartetRows& rows, const Offsets& offsets) {
  using Bits = unsigned long;
  const auto count = static_cast<Bits>(rows.count);
  if constexpr (std::is_null_pointer_v<Offsets>) {
    return count < kQuartetLeastVectorisedRows ? 0 : -1;
  } else {
    if (count - 1 >= kQuartetLeastWork / kQuartetRowWork - 1) return -1;
    const Bits entries = static_cast<Bits>(offsets(rows.last())) - static_cast<Bits>(offsets(rows.first));
    return entries < kQuartetLeastWork - kQuartetRowWork * count ? static_cast<long>(entries) : -1;
  }
}

}  // namespace detail

// Stands for the product that a loop has described.
template <class T>
struct ProductOf {
  using Scalar = T;
};

// What Forall::run() may assume of a body.
enum BodyTraits : unsigned {
  kVectorisable = 1,  // it loops with for_each_row(), and each row makes all of its stores
  kOrdered = 2,       // its rows may depend on earlier ones
  kHasFeatures = 4,   // its entry loop has loops along dense vectors or blocks
};

// Fills in a QuartetLoop, which says what each part of it means, and then runs it. Lambdas that describe it
// must outlive the run.
class Forall {
 public:
  // With no rows, it brackets a loop that the translator left as written.
  explicit Forall(Site& site, const QuartetRows& rows = {}) { begin(site, rows); }
  // A loop that is too small to gain is not described: it has no rows, and runs as written.
  template <class Offsets>
  [[gnu::always_inline]] Forall(Site& site, const QuartetRows& rows, const Offsets& offsets) {
    const long entries = detail::entries_if_small(rows, offsets);
    if (entries >= 0 && __atomic_load_n(&quartet_small_loop_watchers, __ATOMIC_RELAXED) == 0) {
      loop_.site = nullptr;
      loop_.rows.count = 0;
      return;
    }
    begin(site, {rows.first, rows.step, rows.count});
    if (entries >= 0 && quartet_skip(&run_, entries)) loop_.rows.count = 0;
  }
  Forall(const Forall&) = delete;
  Forall& operator=(const Forall&) = delete;
  [[gnu::always_inline]] ~Forall() {
    if (loop_.site != nullptr) quartet_end(&run_);
  }

  // For the headers that add a mesh or an executor.
  operator QuartetLoop&() { return loop_; }

  bool has_rows() const { return count() > 0; }
  long count() const { return loop_.rows.count; }
  long first() const { return loop_.rows.first; }
  long last() const { return loop_.rows.last(); }
  long end() const { return loop_.rows.end(); }
  bool runs_as_written() const { return !has_run_; }

  template <class Count>
  void limit_threads(Count threads) {
    if (threads > 0) requested_threads_ = static_cast<int>(threads);
  }
  void parallel_if(bool condition) { is_serial_ = !condition; }
  void share_with_team() { is_shared_ = true; }
  void is_declared_parallel() { loop_.is_declared_parallel = true; }

  void has_opaque_calls() { loop_.has_opaque_calls = true; }
  void needs_stack(std::size_t bytes) { loop_.stack_bytes += bytes; }
  void has_variable_arrays() { loop_.has_variable_arrays = true; }
  void writes_source_early() { loop_.writes_source_early = true; }
  void features(long count) { loop_.features = count > 0 ? count : 1; }
  void may_fuse() { loop_.may_fuse = true; }

  // The inspector names accesses by their order. Marks go on the result, as copying a marked one would stall.
  AccessBuilder& access(const Access& unmarked) {
    is_too_large_ |= loop_.access_count == kMaxAccesses;
    return *new (&accesses_[is_too_large_ ? 0 : loop_.access_count++]) AccessBuilder(
        unmarked.name, unmarked.use, unmarked.kind, unmarked.base, unmarked.last, unmarked.width);
  }
  void add(QuartetPartial& partial) { append(partials_, loop_.partial_count, &partial); }
  void add(QuartetScatter& scatter) { append(scatters_, loop_.scatter_count, &scatter); }

  // `inspect(counter, visitor)` follows one row.
  template <class Inspect>
  void inspector(const Inspect& inspect) {
    loop_.inspector = detail::inspector_of(inspect);
  }
  template <class... Parts>
  void key(std::uint64_t form, const Parts&... parts) {
    loop_.key.form = form;
    if constexpr ((key_words<std::decay_t<const Parts>>() + ... + 0) <= kQuartetMaxKeyWords)
      (add_to_key(parts), ...);
  }
  template <class Function>
  void offsets(const Function& function) {
    loop_.offsets = detail::row_function(function);
  }
  template <class Function>
  void lengths(const Function& function) {
    loop_.lengths = detail::row_function(function);
  }

  // The source is a vector, or a function from a column to T.
  template <class T>
  ProductOf<T> gather(Semiring semiring, const T* source, const volatile void* output = nullptr) {
    loop_.product = {ProductKind::gather, semiring, detail::scalar_of<T>(), source, nullptr, 0,
                     address_of(output),  nullptr};
    return {};
  }
  template <class T, class Source, class = std::enable_if_t<std::is_class_v<Source>>>
  ProductOf<T> gather(Semiring semiring, const Source& source, const volatile void* output = nullptr) {
    gather(semiring, static_cast<const T*>(nullptr), output);
    loop_.product.source = &source;
    loop_.product.evaluate = detail::evaluate_source<T, Source>;
    return {};
  }
  template <class T, class Source>
  ProductOf<T> scatter(Semiring semiring, const Source& source, const T* target) {
    gather<T>(semiring, source);
    loop_.product.kind = ProductKind::scatter;
    loop_.product.target = address_of(target);
    return {};
  }

  // For what general_term() has made.
  template <class Term>
  ProductOf<typename Term::Result> general(const Term& term) {
    gather(Semiring::plus_times, static_cast<const typename Term::Value*>(nullptr));
    loop_.product.kind = ProductKind::general;
    loop_.product.source = &term;
    loop_.product.term = &term.description;
    return {};
  }

  template <class T>
  void dense_product(long width, const T* source, long source_spacing, const T* output, long output_spacing,
                     QuartetDenseOptions options) {
    loop_.dense = {
        width, detail::scalar_of<T>(), {source, source_spacing}, {output, output_spacing}, {}, options, false,
        1};
  }
  void dense_addend(double beta, const void* addend, long spacing) {
    loop_.dense.addend = {addend, spacing};
    loop_.dense.has_addend = true;
    loop_.dense.beta = beta;
  }

  template <class Start, class End, class Column, class Value>
  void csr(const Start* starts, const End* ends, const Column* columns, const Value* values,
           QuartetCsrOptions options = {}) {
    csr(starts, ends, columns, nullptr, options);
    loop_.csr.values = values;
    loop_.csr.value_size = sizeof(Value);
    loop_.csr.values_are_floating = std::is_floating_point_v<Value>;
  }
  template <class Start, class End, class Column>
  void csr(const Start* starts, const End* ends, const Column* columns, std::nullptr_t /*values*/,
           QuartetCsrOptions options = {}) {
    loop_.csr.is_given = std::is_integral_v<Start> && std::is_integral_v<End> && std::is_integral_v<Column>;
    loop_.csr.starts = detail::index_array(starts);
    loop_.csr.ends = detail::index_array(ends);
    loop_.csr.columns = detail::index_array(columns);
    loop_.csr.options = options;
  }
  // The same, for a loop that leaves inspecting them to the library.
  template <class Start, class End, class Column, class Values>
  void plain_csr(const Start* starts, const End* ends, const Column* columns, const Values& values,
                 QuartetCsrOptions options = {}) {
    csr(starts, ends, columns, values, options);
    quartet_inspect_csr(&loop_);
  }

  // Calls the body on strips that hold each row once, and merges the results. False, with nothing changed, if
  // the loop must run as written.
  template <unsigned kTraits = 0, class Body>
  bool run(const Body& body) {
    if constexpr ((kTraits & kVectorisable) != 0)
      loop_.vectorised = detail::call_vectorised_body<Body, detail::Strip<false>>;
    if constexpr ((kTraits & kHasFeatures) != 0) loop_.wide = detail::call_wide_body<Body>;
    return launch<kTraits>(body);
  }
  // The same, where a kernel may stand in for the entry loop of a gather.
  template <unsigned kTraits = 0, class T, class Body>
  bool run(ProductOf<T> /*gather*/, const Body& body) {
    if constexpr ((kTraits & kVectorisable) != 0)
      loop_.vectorised = detail::call_vectorised_body<Body, detail::KernelStrip<T, false>>;
    constexpr bool kListed = (kTraits & kOrdered) != 0;
    QuartetBodyCalls& calls = kListed ? loop_.listed : loop_.consecutive;
    calls.kernel = detail::call_body<Body, detail::KernelStrip<T, kListed>>;
    calls.check = detail::call_body<Body, detail::CheckStrip<T, kListed>>;
    return launch<kTraits>(body);
  }

 private:
  static constexpr int kMostPartials = 256;

  void begin(Site& site, const QuartetRows& rows) {
    // Told the size, GCC would clear it with a string instruction that takes longer to start than a small
    // loop.
    std::size_t bytes = sizeof loop_;
    __asm__("" : "+r"(bytes));
    __builtin_memset(&loop_, 0, bytes);
    loop_.site = &site;
    loop_.rows = rows;
    loop_.accesses = accesses_;
    loop_.key.words = key_;
    loop_.partials = partials_;
    loop_.scatters = scatters_;
    quartet_begin(&run_, &site, &rows);
  }

  template <class T, int kSize>
  void append(T (&table)[kSize], int& count, const T& item) {
    is_too_large_ |= count == kSize;
    if (count < kSize) table[count++] = item;
  }

  template <class T>
  static constexpr int key_words() {
    return (sizeof(T) + sizeof(std::uint64_t) - 1) / sizeof(std::uint64_t);
  }

  template <class T>
  void add_to_key(T part) {
    if constexpr (std::is_same_v<typename detail::RealPart<T>::Type, long double> && detail::kIsComplex<T>) {
      add_to_key(part.real());
      add_to_key(part.imag());
    } else {
      std::uint64_t* const words = key_ + loop_.key.count;
      loop_.key.count += key_words<T>();
      words[key_words<T>() - 1] = 0;
      if constexpr (!std::is_null_pointer_v<T>) __builtin_memcpy(words, &part, detail::kValueBytes<T>);
    }
  }

  template <unsigned kTraits, class Body>
  bool launch(const Body& body) {
    loop_.body = &body;
    loop_.consecutive.in_place = detail::call_body<Body, detail::Strip<false>>;
    if constexpr ((kTraits & kOrdered) != 0) {
      loop_.is_ordered = true;
      loop_.listed.in_place = detail::call_body<Body, detail::Strip<true>>;
    }
    if (is_too_large_) {
      OnHost().writes(kAnywhere);
      return false;
    }
    const QuartetThreads threads = openmp_threads(is_serial_ ? 1 : requested_threads_, is_shared_);
    return has_run_ = quartet_run(&run_, &loop_, &threads);
  }

  QuartetLoop loop_;
  int requested_threads_ = 0;
  bool is_serial_ = false, is_shared_ = false, is_too_large_ = false, has_run_ = false;
  // These cost nothing until they are filled.
  QuartetRun run_;
  Access accesses_[kMaxAccesses];
  std::uint64_t key_[kQuartetMaxKeyWords];
  QuartetPartial* partials_[kMostPartials];
  QuartetScatter* scatters_[kMaxAccesses];
};

}  // namespace quartet
