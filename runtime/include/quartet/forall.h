// All that generated code calls. docs/runtime.md shows how the pieces fit together.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <type_traits>

#include "quartet/generated.h"
#include "quartet/hold.h"
#include "quartet/lanes.h"
#include "quartet/loop.h"
#include "quartet/mesh.h"
#include "quartet/on_ranks.h"
#include "quartet/openmp.h"
#include "quartet/partials.h"
#include "quartet/postponed.h"
#include "quartet/resident.h"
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
void evaluate_source(const void* source, const SourceRequest& request) {
  const Source& at_column = *static_cast<const Source*>(source);
  const auto [index, first, end, base, compact, buffer] = request;
  T* const out = static_cast<T*>(buffer);
  if (index == nullptr) {
    for (long k = first; k < end; ++k) out[k] = static_cast<T>(at_column(base + k));
  } else {
    for (long k = first; k < end; ++k)
      out[compact ? k : index[k]] = static_cast<T>(at_column(base + index[k]));
  }
}

template <class Function>
RowFunction row_function(const Function& function) {
  return {&function, [](const void* object, long counter) {
            return static_cast<long>((*static_cast<const Function*>(object))(counter));
          }};
}

}  // namespace detail

// One run of a forall: first described, then run. Lambdas that describe it must outlive the run.
class Forall {
 public:
  Forall(const Site& site, const Rows& rows) : loop_(site, rows) { detail::begin_loop(loop_); }
  // A loop that the translator left as written.
  explicit Forall(const Site& site) : Forall(site, Rows()) {}
  Forall(const Forall&) = delete;
  Forall& operator=(const Forall&) = delete;
  ~Forall() { detail::end_loop(loop_); }

  // A Reduction, Last or Scatter attaches itself to the loop
  operator detail::Loop&() { return loop_; }

  bool has_rows() const { return count() > 0; }
  long count() const { return loop_.rows.count(); }
  long first() const { return loop_.rows.first(); }
  long last() const { return loop_.rows.last(); }
  long end() const { return loop_.rows.end(); }
  bool runs_as_written() const { return !ran_; }

  template <class Count>
  void limit_threads(Count threads) {
    if (threads > 0) requested_threads_ = static_cast<int>(threads);
  }
  void parallel_if(bool condition) { serial_ = !condition; }
  // Every thread of the present team runs this same forall, and takes a share of its rows.
  void share_with_team() { shared_ = true; }
  // The body has effects that accesses() does not list, so no row may be run twice.
  void has_opaque_calls() { loop_.has_opaque_calls = true; }
  // The body declares variables of this size, or arrays whose size is known only when it runs.
  void needs_stack(std::size_t bytes) { loop_.stack_bytes += bytes; }
  void has_variable_arrays() { loop_.has_variable_arrays = true; }
  // It has no opaque calls and no order to keep, nothing stands in for its whole body, and accesses() lists
  // every element that it reads.
  void may_fuse() { loop_.may_fuse = true; }

  // An access's position in the list is its number in the walk.
  void accesses(std::initializer_list<Access> list) {
    too_many_accesses_ = list.size() > kMaxAccesses;
    if (too_many_accesses_) return;
    for (const Access& access : list) loop_.accesses[loop_.access_count++] = access;
  }

  template <class Walk>
  void walk(const Walk& walk_row) {
    loop_.walk = {&walk_row, detail::call_walk<Walk, detail::HullWalker>,
                  detail::call_walk<Walk, detail::RunWalker>, detail::call_walk<Walk, detail::EntryWalker>};
  }

  // The walk depends only on these scalars and pointers, the rows, and the arrays that have a role. Whatever
  // else it touches keeps its distance from the base of its access.
  template <class... Parts>
  void key(const Parts&... parts) {
    // The library adds a word of its own.
    if constexpr ((key_words<std::decay_t<const Parts>>() + ... + 0) < detail::kMaxKeyWords) {
      (add_to_key<std::decay_t<const Parts>>(parts), ...);
    }
  }

  // Where the entries of a row start, or how many it has, as a function of the counter.
  template <class Function>
  void offsets(const Function& function) {
    loop_.offsets = detail::row_function(function);
  }
  template <class Function>
  void lengths(const Function& function) {
    loop_.lengths = detail::row_function(function);
  }

  // The entry loop combines value (x) source[column] over the entries that the walk reports. The source is a
  // pointer to T, or a function from a column to T.
  template <class T, class Source>
  void gather(Semiring semiring, const Source& source) {
    describe_product<T>(detail::ProductForm::Kind::gather, semiring, source);
  }

  // The loop's only effect is output[k] = 0 + the k-th row's sum, so the body need not run after a kernel.
  template <class T>
  void only_stores(const T* output) {
    loop_.product.output = address_of(output);
  }

  // The loop's only effect is target[t] (+)= value (x) source[c], for each scatter(t, c, value) of the walk.
  template <class T, class Source>
  void transposed(Semiring semiring, const T* target, const Source& source) {
    describe_product<T>(detail::ProductForm::Kind::transposed, semiring, source);
    loop_.product.target = address_of(target);
  }

  // The loop's only effect is, for k below the width,
  // output[counter][k] = alpha * (sum of scale * value * source[column][k]) over the entries that csr()
  // describes.
  template <class T>
  void block_product(long width, Block<T> source, Block<T> output, BlockOptions options) {
    loop_.block = {
        width,  detail::scalar_of<T>(), {source.first, source.spacing}, {output.first, output.spacing}, {},
        options};
  }
  // ... + beta * addend[counter][k].
  template <class T>
  void block_addend(double beta, Block<T> addend) {
    loop_.block.addend = {addend.first, addend.spacing};
    loop_.block.has_addend = true;
    loop_.block.beta = beta;
  }

  // Row k's entries are columns[j] and values[j], for j from starts[k] up to ends[k]. Accesses that are based
  // on these arrays, or on the source, touch nothing else.
  template <class Start, class End, class Column, class Value>
  void csr(const Start* starts, const End* ends, const Column* columns, const Value* values,
           CsrOptions options = {}) {
    csr(starts, ends, columns, nullptr, options);
    loop_.csr.values = values;
    loop_.csr.value_size = sizeof(Value);
    loop_.csr.values_are_floating = std::is_floating_point_v<Value>;
  }
  template <class Start, class End, class Column>
  void csr(const Start* starts, const End* ends, const Column* columns, std::nullptr_t /*values*/,
           CsrOptions options = {}) {
    loop_.csr.given = std::is_integral_v<Start> && std::is_integral_v<End> && std::is_integral_v<Column>;
    loop_.csr.starts = detail::index_array(starts);
    loop_.csr.ends = detail::index_array(ends);
    loop_.csr.columns = detail::index_array(columns);
    loop_.csr.options = options;
  }

  // The body loops with for_each_row(), and each row makes all of its stores. T is that of run_product().
  template <class T = void, class Body>
  void may_vectorise(const Body& /*body*/) {
    using Strip = std::conditional_t<std::is_void_v<T>, detail::Strip<false>, detail::KernelStrip<T, false>>;
    loop_.wide = detail::call_wide_body<Body, Strip>;
  }

  // Calls the body on strips that hold each row once. False, with nothing changed, if rows may conflict.
  template <class Body>
  bool run(const Body& body) {
    loop_.body = &body;
    loop_.consecutive.in_place = detail::call_body<Body, detail::Strip<false>>;
    return launch();
  }

  // The same, where a kernel may stand in for the entry loop that gather() describes.
  template <class T, class Body>
  bool run_product(const Body& body) {
    add_kernel_calls<T, false, Body>(loop_.consecutive);
    return run(body);
  }

  // For rows that may depend on earlier ones. They are run in an order that keeps every dependence.
  template <class Body>
  bool run_ordered(const Body& body) {
    loop_.ordered = true;
    loop_.listed.in_place = detail::call_body<Body, detail::Strip<true>>;
    return run(body);
  }

  template <class T, class Body>
  bool run_ordered_product(const Body& body) {
    add_kernel_calls<T, true, Body>(loop_.listed);
    return run_ordered(body);
  }

 private:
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
      std::uint64_t* const words = loop_.key + loop_.key_words;
      loop_.key_words += key_words<T>();
      words[key_words<T>() - 1] = 0;
      if constexpr (!std::is_null_pointer_v<T>) __builtin_memcpy(words, &part, detail::kValueBytes<T>);
    }
  }

  template <class T, class Source>
  void describe_product(detail::ProductForm::Kind kind, Semiring semiring, const Source& source) {
    loop_.product.kind = kind;
    loop_.product.semiring = semiring;
    loop_.product.scalar = detail::scalar_of<T>();
    if constexpr (std::is_pointer_v<Source>) {
      loop_.product.source = static_cast<const T*>(source);
    } else {
      loop_.product.source = &source;
      loop_.product.evaluate = detail::evaluate_source<T, Source>;
    }
  }

  template <class T, bool kListed, class Body>
  static void add_kernel_calls(detail::BodyCalls& calls) {
    calls.kernel = detail::call_body<Body, detail::KernelStrip<T, kListed>>;
    calls.check = detail::call_body<Body, detail::CheckStrip<T, kListed>>;
  }

  bool launch() {
    if (too_many_accesses_) {
      OnHost().writes(kAnywhere);
      return false;
    }
    loop_.barrier = openmp_barrier;
    loop_.on_ranks.is_in_team = loop_.back_end != nullptr && omp_get_level() > 0;
    if (shared_) {
      join_team();
    } else if (omp_get_level() > 0) {
      loop_.thread_number = omp_get_thread_num();
    } else if (!serial_) {
      loop_.team = openmp_team(requested_threads_ > 0 ? requested_threads_ : omp_get_max_threads());
    }
    ran_ = detail::run_loop(loop_);
    return ran_;
  }

  void join_team() {
    const int members = omp_get_num_threads();
    if (members == 1) return;
    detail::Meeting* meeting = nullptr;
#pragma omp single copyprivate(meeting)
    meeting = detail::open_meeting(members);
    loop_.meeting = meeting;
    loop_.member = omp_get_thread_num();
  }

  detail::Loop loop_;
  int requested_threads_ = 0;
  bool serial_ = false;
  bool shared_ = false;
  bool too_many_accesses_ = false;
  bool ran_ = false;
};

}  // namespace quartet
