// Runs a loop's own term on the slices of a packed copy, a row or a share of one to each lane. Generated code
// gives it in three parts, so that the arithmetic can be vectorised whatever is loaded:
//
//   of_row(counter)                    the *operands* that a row's entries share
//   of_entry(counter, column)          those that a column picks
//   term(math, values..., operands...) what an entry adds to each total, with no branch and no load
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "quartet/lanes.h"

namespace quartet {
namespace detail {

template <std::size_t kPlace, class T>
struct Cell {
  T value;
};
template <class Places, class... T>
struct CellsAt;
template <std::size_t... kPlace, class... T>
struct CellsAt<std::index_sequence<kPlace...>, T...> : Cell<kPlace, T>... {};

template <std::size_t kPlace, class T>
[[gnu::always_inline]] inline T& cell(Cell<kPlace, T>& holder) {
  return holder.value;
}
template <std::size_t kPlace, class T>
[[gnu::always_inline]] inline const T& cell(const Cell<kPlace, T>& holder) {
  return holder.value;
}

}  // namespace detail

// A tuple that compiles quickly.
template <class... T>
struct Cells : detail::CellsAt<std::index_sequence_for<T...>, T...> {
  using Places = std::index_sequence_for<T...>;
};

template <class... T>
[[gnu::always_inline]] inline Cells<T...> cells(T... values) {
  return {{{values}...}};
}

// These evaluate all their operands, as a compiler would not vectorise floating-point arithmetic under a
// branch.
template <class T>
[[gnu::always_inline]] inline T pick(bool condition, T then, T otherwise) {
  if constexpr (std::is_same_v<T, bool>) {
    return condition ? then : otherwise;
  } else {
    using Bits = std::conditional_t<sizeof(T) == sizeof(std::uint64_t), std::uint64_t, std::uint32_t>;
    const Bits mask = Bits{0} - static_cast<Bits>(condition);
    return __builtin_bit_cast(
        T, (__builtin_bit_cast(Bits, then) & mask) | (__builtin_bit_cast(Bits, otherwise) & ~mask));
  }
}
template <class... Conditions>
[[gnu::always_inline]] inline bool all_hold(Conditions... conditions) {
  return (static_cast<bool>(conditions) & ...);
}

// A term takes its k-th square root, and marks the parts of a sum, through the `math` that it is given.
template <std::size_t kRoot, class Math, class T>
[[gnu::always_inline]] inline T root(Math math, T square) {
  return math.template root<kRoot>(square);
}
template <class Math, class T>
[[gnu::always_inline]] inline T summand(Math /*math*/, T value) {
  return Math::summand(value);
}

namespace detail {

inline constexpr int kSliceLanes = kQuartetSliceLanes;
inline constexpr std::uint32_t kWholeSlice = ~std::uint32_t{0};

template <class T>
using LaneArray = T[kSliceLanes];

// std::sqrt may set errno, which keeps a loop from being vectorised. So the term runs once more for each
// root, as far as its argument, and the library takes the roots of all lanes together.
template <class Roots, std::size_t kKnown>
struct LaneMath {
  template <std::size_t kRoot, class T>
  [[gnu::always_inline]] T root(T square) const {
    if constexpr (kRoot == kKnown) cell<kRoot>(roots)[lane] = square;
    return kRoot < kKnown ? cell<kRoot>(roots)[lane] : square;
  }
  template <class T>
  [[gnu::always_inline]] static T summand(T value) {
    return value;
  }

  Roots& roots;
  int lane;
};

void take_roots(LaneArray<float>& lanes);
void take_roots(LaneArray<double>& lanes);

// With this, a term gives the sum of its summands' magnitudes.
struct MagnitudeMath {
  template <std::size_t kRoot, class T>
  static T root(T square) {
    return static_cast<T>(__builtin_sqrt(square));
  }
  template <class T>
  static T summand(T value) {
    return value < 0 ? -value : value;
  }
};

// As in the library's kernels, a NaN term makes a minimum NaN, which leaves the row to the user's loop.
template <class Op, class T>
[[gnu::always_inline]] inline T with_term(T total, T term) {
  if constexpr (Op::kOrdered) {
    return pick(!all_hold(!Op::better(term, total), !is_nan(term)), term, total);
  } else if constexpr (is_real<T>()) {
    return total + term;
  } else {
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(total) +
                          static_cast<std::make_unsigned_t<T>>(term));
  }
}

template <class Row, class Places = typename Row::Places>
struct LaneArrays;
template <class... T, std::size_t... kPlace>
struct LaneArrays<Cells<T...>, std::index_sequence<kPlace...>> {
  [[gnu::always_inline]] void put([[maybe_unused]] int lane, [[maybe_unused]] const Cells<T...>& row) {
    ((cell<kPlace>(arrays)[lane] = cell<kPlace>(row)), ...);
  }
  [[gnu::always_inline]] Cells<T...> at([[maybe_unused]] int lane) const {
    return cells(cell<kPlace>(arrays)[lane]...);
  }

  alignas(64) Cells<LaneArray<T>...> arrays;
};

// Lane k's bit. Testing it needs no shift, which older vectors lack.
struct LaneBits {
  constexpr LaneBits() {
    for (int lane = 0; lane < kSliceLanes; ++lane) of[lane] = std::uint32_t{1} << lane;
  }
  alignas(64) LaneArray<std::uint32_t> of = {};
};
inline constexpr LaneBits kLaneBits;

template <class Term, class Totals = typename Term::Result::Places>
class SliceRun;

template <class Term, std::size_t... kTotal>
class SliceRun<Term, std::index_sequence<kTotal...>> {
  using Value = typename Term::Value;
  using Result = typename Term::Result;
  using Roots = LaneArrays<typename Term::Roots>;
  using Entry = typename Term::EntryOperands;
  static constexpr std::size_t kRoots = Term::Roots::Places::size();
  template <std::size_t kPlace, class Row>
  using At = std::remove_reference_t<decltype(cell<kPlace>(std::declval<Row&>()))>;
  template <std::size_t kPlace>
  using Op = At<kPlace, typename Term::Ops>;

 public:
  QUARTET_VECTOR_TARGET [[gnu::flatten]] static void run(const void* term, QuartetSlice* slice,
                                                         void* results) {
    Roots roots;
    SliceRun lanes(*static_cast<const Term*>(term), *slice, roots);
    lanes.begin(slice->step_count > 0);
    for (;; slice->take_more_steps(slice)) {
      for (int step = 0; step < slice->step_count; ++step) lanes.add(slice->steps[step]);
      if (slice->take_more_steps == nullptr) break;
    }
    lanes.end(slice->heads, static_cast<Result*>(results));
  }

 private:
  SliceRun(const Term& term, const QuartetSlice& slice, Roots& roots)
      : term_(term), first_counter_(slice.first_counter), counters_(slice.counters), roots_(roots) {}

  long counter(int lane) const { return counters_ != nullptr ? counters_[lane] : first_counter_ + lane; }

  void begin(bool has_entries) {
    QUARTET_INDEPENDENT_LANES
    for (int lane = 0; lane < kSliceLanes; ++lane)
      ((cell<kTotal>(totals_.arrays)[lane] = Op<kTotal>::template neutral<At<kTotal, Result>>()), ...);
    if (!has_entries) return;
    if (counters_ != nullptr) {
      for (int lane = 0; lane < kSliceLanes; ++lane) of_row_.put(lane, term_.of_row(counters_[lane]));
      return;
    }
    QUARTET_INDEPENDENT_LANES
    for (int lane = 0; lane < kSliceLanes; ++lane) load_row(lane);
  }

  // What a vectorised loop does for a lane is a function, as GCC would give the loop's own variables a copy
  // for each lane, in memory.
  void load_row(int lane) { of_row_.put(lane, term_.of_row(first_counter_ + lane)); }
  void load_entry(int lane, long counter, long column) {
    of_entry_.put(lane, term_.of_entry(counter, column));
  }

  void load_diagonal(const QuartetStep& step) {
    const long first = step.first_column;
    if (step.live != kWholeSlice && !has_loaded_) of_entry_ = {};
    for (std::uint64_t left = step.live; left != 0;) {
      const std::uint64_t carried = left + (left & (0 - left));
      const int start = __builtin_ctzll(left), end = __builtin_ctzll(carried);
      QUARTET_INDEPENDENT_LANES
      for (int lane = start; lane < end; ++lane) load_entry(lane, counter(lane), first + lane);
      left &= carried;
    }
  }

  void load_listed(const QuartetStep& step) {
    const long first = step.first_column;
    const std::uint32_t* const columns = step.columns;
    const int spare = __builtin_ctz(step.live);
#pragma GCC unroll 8
    for (int lane = 0; lane < kSliceLanes; ++lane)
      load_entry(lane, counter((step.live >> lane & 1) != 0 ? lane : spare), first + columns[lane]);
  }

  template <std::size_t kKnown>
  Result terms_of(int lane, const Entry& entry) {
    return term_(
        LaneMath<decltype(roots_.arrays), kKnown>{roots_.arrays, lane},
        [&](std::size_t value) { return values_[value][lane]; }, of_row_.at(lane), entry);
  }

  template <std::size_t kKnown>
  void find_square(int lane) {
    terms_of<kKnown>(lane, of_entry_.at(lane));
  }

  template <std::size_t kKnown>
  void find_roots() {
    if constexpr (kKnown < kRoots) {
      QUARTET_INDEPENDENT_LANES
      for (int lane = 0; lane < kSliceLanes; ++lane) find_square<kKnown>(lane);
      take_roots(cell<kKnown>(roots_.arrays));
      find_roots<kKnown + 1>();
    }
  }

  template <std::size_t kPlace, class T>
  void add_term(int lane, bool is_live, T term) {
    T& total = cell<kPlace>(totals_.arrays)[lane];
    total = with_term<Op<kPlace>>(total, pick(is_live, term, Op<kPlace>::template neutral<T>()));
  }

  void add_terms(int lane, bool is_live, const Entry& entry) {
    const Result terms = terms_of<kRoots>(lane, entry);
    (add_term<kTotal>(lane, is_live, cell<kTotal>(terms)), ...);
  }
  void add_loaded(int lane, bool is_live) { add_terms(lane, is_live, of_entry_.at(lane)); }
  void add_at(int lane, long column) { add_terms(lane, true, term_.of_entry(first_counter_ + lane, column)); }

  void add(const QuartetStep& step) {
    for (int value = 0; value < Term::kValues; ++value)
      values_[value] = static_cast<const Value*>(step.values[value]);
    const std::uint32_t live = step.live;
    if (kRoots == 0 && step.columns == nullptr && live == kWholeSlice && counters_ == nullptr) {
      const long first = step.first_column;
      QUARTET_INDEPENDENT_LANES
      for (int lane = 0; lane < kSliceLanes; ++lane) add_at(lane, first + lane);
      return;
    }
    step.columns == nullptr ? load_diagonal(step) : load_listed(step);
    has_loaded_ = true;
    find_roots<0>();
    QUARTET_INDEPENDENT_LANES
    for (int lane = 0; lane < kSliceLanes; ++lane) add_loaded(lane, (live & kLaneBits.of[lane]) != 0);
  }

  void end(std::uint32_t heads, Result* results) const {
    if (heads == kWholeSlice) {
      for (int lane = 0; lane < kSliceLanes; ++lane) results[lane] = totals_.at(lane);
      return;
    }
    while (heads != 0) {
      int lane = __builtin_ctz(heads);
      heads &= heads - 1;
      Result row = totals_.at(lane);
      for (const int end = heads != 0 ? __builtin_ctz(heads) : kSliceLanes; ++lane < end;)
        row = cells(with_term<Op<kTotal>>(cell<kTotal>(row), cell<kTotal>(totals_.arrays)[lane])...);
      *results++ = row;
    }
  }

  const Term& term_;
  const long first_counter_;
  const long* const counters_;
  Roots& roots_;
  bool has_loaded_ = false;  // so that a dead lane finds numbers
  const Value* values_[Term::kValues + 1];
  LaneArrays<typename Term::RowOperands> of_row_;
  LaneArrays<Entry> of_entry_;
  LaneArrays<Result> totals_;
};

// Both the slices and the user's entry loop run, and must agree.
template <class... T>
class CheckStrip<Cells<T...>, false> : public KernelStrip<Cells<T...>, false> {
 public:
  using KernelStrip<Cells<T...>, false>::KernelStrip;

  const Checker& checker() const { return *this->data().checker; }

  RowCheck checks[sizeof...(T)];
};

// A total may be an enumeration, or another name for the result's type.
template <class Op, class Total, class T>
[[gnu::always_inline]] inline bool would_fold(const Total& total, T result) {
  if constexpr ((std::is_same_v<Op, Min> || std::is_same_v<Op, Max>) && is_real<T>()) {
    // With no entry, a total may hold no value as yet.
    if (same_bits(result, Op::template neutral<T>())) return false;
    T trial = total;
    return fold_result<Op>(trial, result);
  } else {
    return true;
  }
}

template <class Op, class Total, class T>
[[gnu::always_inline]] inline void fold_cell(Total& total, T result) {
  if constexpr (is_real<T>()) {
    fold_result<Op>(total, result);
  } else if constexpr (std::is_same_v<Op, Min> || std::is_same_v<Op, Max>) {
    if (Op::better(result, static_cast<T>(total))) total = static_cast<Total>(result);
  } else if (std::is_same_v<Op, LocalSum> || result != 0) {
    total = static_cast<Total>(with_term<Sum>(static_cast<T>(total), result));
  }
}

template <class Result, std::size_t... kPlace, class... Op, class... T>
[[gnu::always_inline]] inline bool fold_cells(const Result& result, std::index_sequence<kPlace...> /*all*/,
                                              Into<Op, T>... into) {
  if (!(would_fold<Op>(into.total, cell<kPlace>(result)) && ...)) return false;
  (fold_cell<Op>(into.total, cell<kPlace>(result)), ...);
  return true;
}

template <class Result, std::size_t... kPlace, class... Op, class... T>
void begin_checks(RowCheck* checks, const Result& result, std::index_sequence<kPlace...> /*all*/,
                  Into<Op, T>... into) {
  (checks[kPlace].template before_loop<Op>(
       static_cast<std::decay_t<decltype(cell<kPlace>(result))>>(into.total), cell<kPlace>(result)),
   ...);
}

}  // namespace detail

// For the forecast of a copy's gain: what the user's own loop does for each entry.
struct TermCost {
  int loads, operations, branches;
};

// `OpCells` are each total's Sum, Min or Max, and `RootCells` the types of the roots that the term takes.
template <class ValueType, int kValueCount, class OpCells, class RootCells, class OfRow, class OfEntry,
          class Term>
struct GeneralTerm {
  using Value = ValueType;
  using Ops = OpCells;
  using Roots = RootCells;
  using RowOperands = std::invoke_result_t<const OfRow&, long>;
  using EntryOperands = std::invoke_result_t<const OfEntry&, long, long>;
  static constexpr int kValues = kValueCount;

  template <class Math, class Values, std::size_t... kValue, std::size_t... kOfRow, std::size_t... kOfEntry>
  [[gnu::always_inline]] static auto apply(const Term& term, Math math, [[maybe_unused]] const Values& values,
                                           [[maybe_unused]] const RowOperands& row,
                                           [[maybe_unused]] const EntryOperands& entry,
                                           std::index_sequence<kValue...> /*all*/,
                                           std::index_sequence<kOfRow...> /*all*/,
                                           std::index_sequence<kOfEntry...> /*all*/) {
    return term(math, values(kValue)..., detail::cell<kOfRow>(row)..., detail::cell<kOfEntry>(entry)...);
  }
  using ValuePlaces = std::make_index_sequence<kValues>;
  using Result = decltype(apply(std::declval<Term>(), detail::MagnitudeMath(),
                                std::declval<Value (*)(std::size_t)>(), {}, {}, ValuePlaces(),
                                typename RowOperands::Places(), typename EntryOperands::Places()));

  // `values(k)` is the entry's k-th.
  template <class Math, class Values>
  [[gnu::always_inline]] Result operator()(Math math, const Values& values, const RowOperands& row,
                                           const EntryOperands& entry) const {
    return apply(term, math, values, row, entry, ValuePlaces(), typename RowOperands::Places(),
                 typename EntryOperands::Places());
  }

  template <std::size_t... kTotal>
  static double total_at(int place, const Result& result, std::index_sequence<kTotal...> /*all*/) {
    const double totals[] = {static_cast<double>(detail::cell<kTotal>(result))...};
    return totals[place];
  }
  [[gnu::cold]] static double magnitude(const void* context, long counter, long column, const double* values,
                                        int total) {
    const auto& self = *static_cast<const GeneralTerm*>(context);
    const auto value = [&](std::size_t k) { return static_cast<Value>(values[k]); };
    return total_at(
        total, self(detail::MagnitudeMath(), value, self.of_row(counter), self.of_entry(counter, column)),
        typename Result::Places());
  }

  OfRow of_row;
  OfEntry of_entry;
  Term term;
  QuartetTerm description;
};

template <class Value, int kValues, class Ops, class Roots, class OfRow, class OfEntry, class Term>
auto general_term(TermCost cost, OfRow of_row, OfEntry of_entry, Term term) {
  using Made = GeneralTerm<Value, kValues, Ops, Roots, OfRow, OfEntry, Term>;
  return Made{of_row,
              of_entry,
              term,
              {detail::SliceRun<Made>::run, Made::magnitude, sizeof(typename Made::Result), kValues,
               cost.loads, cost.operations, cost.branches}};
}

// As a strip's fold() and verify(), for all totals of the k-th row.
template <class... Totals>
constexpr bool fold_all(const detail::Strip<false>& /*strip*/, int /*k*/, Totals... /*into*/) {
  return false;
}
template <class Result, class... Totals>
[[gnu::always_inline]] inline bool fold_all(const detail::KernelStrip<Result, false>& strip, int k,
                                            Totals... into) {
  return detail::fold_cells(strip.result(Sum(), k), typename Result::Places(), into...);
}
template <class Result, class... Totals>
bool fold_all(detail::CheckStrip<Result, false>& strip, int k, Totals... into) {
  detail::begin_checks(strip.checks, strip.result(Sum(), k), typename Result::Places(), into...);
  return false;
}

template <class... Totals>
void verify_all(const detail::Strip<false>& /*strip*/, int /*k*/, const Totals&... /*totals*/) {}
template <class Result, class... Totals>
void verify_all(detail::CheckStrip<Result, false>& strip, int k, const Totals&... totals) {
  int place = 0;
  ((strip.checks[place].after_loop(totals, strip.checker(), strip.ordinal(k), place), ++place), ...);
}

}  // namespace quartet
