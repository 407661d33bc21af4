// The visitors of a QuartetInspector, and how a lambda becomes one.
#pragma once

#include <cstdint>
#include <limits>

#include "quartet/description.h"
#include "quartet/extent.h"

namespace quartet::detail {

template <class Index>
IndexArray index_array(const Index* data) {
  return {data, sizeof(Index), std::is_signed_v<Index>};
}

// For visitors that care only about addresses.
template <class Visitor>
struct AddressVisitor {
  template <class T>
  void touch(int access, const T* first, long elements = 1) {
    if (elements <= 0) return;
    const Address begin = address_of(first);
    static_cast<Visitor*>(this)->cover(access, {begin, begin + static_cast<Address>(elements) * sizeof(T)});
  }
  template <class... Ignored>
  void entry(const Ignored&... /*unused*/) {}
  template <class... Ignored>
  void scatter(const Ignored&... /*unused*/) {}
  template <class Value>
  void pick(const Value& /*value*/) {}
  void end_row(long /*row*/) {}
};

// Finds the hull of each access.
struct HullVisitor : AddressVisitor<HullVisitor> {
  // An inspector names accesses by constants, so the compiler can keep these few in registers.
  static constexpr int kNear = 8;

  void cover(int access, Extent touched) {
    if (access < kNear) {
      near[access].begin = touched.begin < near[access].begin ? touched.begin : near[access].begin;
      near[access].end = touched.end > near[access].end ? touched.end : near[access].end;
    } else {
      far[access].add(touched);
    }
  }

  Extent near[kNear];
  Extent* far = nullptr;
};

// Joins the neighbouring touches of each wanted access into runs, and hands over each run when it ends.
struct RunVisitor : AddressVisitor<RunVisitor> {
  void cover(int access, Extent touched) const {
    if ((wanted >> access & 1) == 0) return;
    Extent& run = open_runs[access];
    if (touched.begin <= run.end && touched.end >= run.begin) return run.add(touched);
    if (!run.empty()) receive(receiver, access, run);
    run = touched;
  }
  void end_row(long row) const {
    if (receive_row != nullptr) receive_row(receiver, row);
  }

  std::uint64_t wanted = 0;
  Extent* open_runs = nullptr;
  void (*receive)(void* receiver, int access, Extent run) = nullptr;
  void (*receive_row)(void* receiver, long row) = nullptr;
  void* receiver = nullptr;
};

// The lowest and highest of some indices.
struct Span {
  long low = std::numeric_limits<long>::max();
  long high = std::numeric_limits<long>::min();

  void add(long index) {
    low = index < low ? index : low;
    high = index > high ? index : high;
  }
};

// Finds out whether the entries' columns, or their values, lie one after the other in an array.
struct Adjacency {
  // Of the entry with this number.
  template <class T>
  void add(const T* number, std::int64_t entry) {
    const Address origin = address_of(number) - static_cast<Address>(entry) * sizeof(T);
    ones |= origin;
    zeros |= ~origin;
  }
  void give_up() { ones = zeros = ~Address{0}; }
  // With entries that were counted from 0 again, after those that take so many bytes.
  void join(const Adjacency& later, std::size_t bytes_before) {
    if (later.array() == nullptr) return give_up();
    add(later.array(), static_cast<std::int64_t>(bytes_before));
  }
  // Where entry 0 has its number; null if they are not adjacent.
  const char* array() const { return (ones & zeros) == 0 ? pointer_to<const char>(ones) : nullptr; }

  Address ones = 0, zeros = 0;  // the bits that are so in some entry's guess of the array
};

// Counts and measures the entries, and stores what it has arrays for. A column may be given by its address,
// and so may a value of the product's own type.
struct EntryVisitor {
  template <class T>
  void touch(int /*access*/, const T* /*first*/, long /*elements*/ = 1) {}

  template <class Column>
  void entry(Column column) {
    if (values != nullptr) store(neutral_value, count);
    given_values.give_up();
    add(column);
  }
  template <class Column, class Value>
  void entry(Column column, const Value& value) {
    has_values = true;
    if (values != nullptr) store(value, count);
    if constexpr (std::is_pointer_v<Value>) {
      given_values.add(value, count);
    } else {
      given_values.give_up();
    }
    add(column);
  }
  // The k-th values of all entries make the k-th *plane*.
  template <class Column, class... Value, class = std::enable_if_t<(sizeof...(Value) > 1)>>
  void entry(Column column, Value... all) {
    has_values = true;
    given_values.give_up();
    std::int64_t place = count - plane_size;
    if (values != nullptr) (store(all, place += plane_size), ...);
    add(column);
  }
  template <class Target, class Column, class... Value>
  void scatter(Target target, Column column, const Value&... value) {
    const long index = static_cast<long>(target);
    target_span.add(index);
    if (next_of_target != nullptr) count = next_of_target[index - target_base]++;
    if (targets != nullptr) targets[count] = static_cast<std::uint32_t>(index - target_base);
    entry(column, value...);
  }
  // What the row takes from an entry besides its term, as Gauss-Seidel does the diagonal. The last one
  // counts.
  template <class Value>
  void pick(const Value& value) {
    has_picks = true;
    if (picks != nullptr) static_cast<Value*>(picks)[present_row] = value;
  }
  void end_row(long row) {
    if (row_ends != nullptr) row_ends[row] = count;
    present_row = row + 1;
  }

  std::int64_t count = 0;
  Span column_span, target_span;
  bool has_values = false, has_picks = false;
  Adjacency given_columns, given_values;

  std::int64_t* row_ends = nullptr;
  std::uint32_t *columns = nullptr, *targets = nullptr;
  std::int64_t* next_of_target = nullptr;  // where each target's next entry goes, which sorts them by target
  void *values = nullptr, *picks = nullptr;
  std::int64_t plane_size = 0;
  long present_row = 0;
  long column_base = 0, target_base = 0;
  Scalar scalar = Scalar::float64;
  double neutral_value = 1;  // for an entry with no value among entries that have one

 private:
  template <class Column>
  void add(Column given) {
    long column = 0;
    if constexpr (std::is_pointer_v<Column>) {
      column = static_cast<long>(peek(given));
      sizeof *given == sizeof *columns ? given_columns.add(given, count) : given_columns.give_up();
    } else {
      column = static_cast<long>(given);
      given_columns.give_up();
    }
    column_span.add(column);
    if (columns != nullptr) columns[count] = static_cast<std::uint32_t>(column - column_base);
    ++count;
  }

  template <class Value>
  void store(const Value& value, std::int64_t place) const {
    if constexpr (std::is_pointer_v<Value>) {
      store(peek(value), place);
    } else if (scalar == Scalar::float64 || scalar == Scalar::complex128) {
      store_as<double>(value, place, scalar == Scalar::complex128);
    } else {
      store_as<float>(value, place, scalar == Scalar::complex64);
    }
  }

  template <class Real, class Value>
  void store_as(const Value& value, std::int64_t place, bool complex) const {
    Real* const slot = static_cast<Real*>(values) + (complex ? 2 * place : place);
    if constexpr (kIsComplex<Value>) {
      slot[0] = static_cast<Real>(value.real());
      if (complex) slot[1] = static_cast<Real>(value.imag());
    } else {
      slot[0] = static_cast<Real>(value);
      if (complex) slot[1] = 0;
    }
  }
};

template <class Inspect, class Visitor>
void call_inspector(const void* inspect, const QuartetRows* rows, long first, long end, Visitor* visitor) {
  // Local copies, which the compiler can keep in registers.
  const QuartetRows local_rows = *rows;
  Visitor local = *visitor;
  for (long row = first; row < end; ++row) {
    (*static_cast<const Inspect*>(inspect))(local_rows.counter(row), local);
    local.end_row(row);
  }
  *visitor = local;
}

template <class Inspect>
QuartetInspector inspector_of(const Inspect& inspect) {
  return {&inspect, call_inspector<Inspect, HullVisitor>, call_inspector<Inspect, RunVisitor>,
          call_inspector<Inspect, EntryVisitor>};
}

}  // namespace quartet::detail
