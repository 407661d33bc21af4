// What a forall reads and writes, as the translator describes it to the overlap test and to plans.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quartet/extent.h"

namespace quartet {

inline constexpr int kMaxAccesses = 64;

enum class Use : std::uint8_t {
  read,
  write,    // or update
  scatter,  // only combined, through a Scatter
  reduce,   // the variable of a Reduction or a Last
};

enum class Role : std::uint8_t {
  none,
  pattern,    // of the matrix: row bounds and columns
  values,     // of the matrix
  selection,  // a row list or a mask, which may change between runs without notice
};

// Trivially constructible, so that a Forall's table of them costs nothing until it is filled.
struct Access {
  enum class Kind : std::uint8_t { strided, within, walked };
  enum Flag : std::uint16_t {
    kApart = 1,
    kSteers = 2,
    kPerColumn = 4,
    kUnwalked = 8,
    kEveryRow = 16,
    kByColumn = 32,
    kByEntry = 64,
    kUnsure = 128,
    kExact = 256,
    kFloating = 512,
    kAtColumn = 1024,
    kUncompared = 2048
  };

  // Each row touches `elements` elements, at evenly spaced addresses.
  template <class T>
  static Access strided(const char* name, Use use, const T* first_row, const T* last_row, long elements = 1) {
    const std::size_t bytes = elements > 0 ? static_cast<std::size_t>(elements) * sizeof(T) : 0;
    return {name, address_of(first_row), address_of(last_row), bytes, use, Kind::strided, Role::none, 0, 0};
  }
  // Any row may touch any part of the extent.
  static Access within(const char* name, Use use, Extent known) {
    return {name, known.begin, known.end, 1, use, Kind::within, Role::none, 0, 0};
  }
  // Only the walk knows what is touched.
  template <class T>
  static Access walked(const char* name, Use use, const T* base) {
    return {name, address_of(base), 0, detail::kSizeOf<T>, use, Kind::walked, Role::none, 0, 0};
  }
  // The same, where each row has a pointer of its own.
  static Access walked(const char* name, Use use, std::nullptr_t) {
    return walked(name, use, static_cast<const char*>(nullptr));
  }

  Access as(Role new_role) const {
    Access access = *this;
    access.role = new_role;
    return access;
  }
  // Proven to overlap no write.
  Access apart() const { return with(kApart); }
  // Read ahead of its row by the row bound, the walk or a kernel, so that even its own row may not write it.
  Access steers() const { return with(kSteers); }
  // Read by the source of the gather.
  Access per_column() const { return with(kPerColumn); }
  // A `within` access that the walk leaves out.
  Access unwalked() const { return with(kUnwalked); }
  // A `strided` access that no row skips. Its elements all exist, so the runtime may read them.
  Access every_row() const { return with(kEveryRow); }
  // A `walked` read of nothing but base[columns[j]], for the columns that csr() describes.
  Access by_column() const { return with(kByColumn); }
  // Likewise of `elements` elements from base[columns[j] * spacing] on.
  Access by_column(long spacing, long elements) const {
    if (spacing < 1 || elements > spacing) return *this;
    Access access = by_column();
    access.width *= static_cast<std::size_t>(spacing);
    return elements < spacing ? access.unsure() : access;
  }
  // Likewise of base[j].
  Access by_entry() const { return with(kByEntry); }

  // The rest matter only under --mpi. It may name elements that the loop skips, and that do not exist.
  Access unsure() const { return with(kUnsure); }
  // Likewise, unless this `strided` access stays inside its container.
  Access unsure_outside(Extent container) const {
    const bool is_inside = container.begin <= base && container.begin <= last &&
                           base + width <= container.end && last + width <= container.end;
    return is_inside ? *this : unsure();
  }
  // It names just the numbers that the loop reads, so ranks can compare them.
  Access exact() const { return with(kExact); }
  // Its elements are floating-point numbers, which no access to integers can meet.
  Access floating() const { return with(kFloating); }
  // A `walked` read, by the source of a product, of nothing but base[column].
  Access at_column() const { return with(kAtColumn); }
  // What it finds may differ between ranks: addresses, or numbers that are overwritten unread.
  Access uncompared() const { return with(kUncompared); }
  // A `strided` access that so many rows at the end of the loop do not make.
  Access skipped_by_last(long rows) const {
    Access access = *this;
    access.skipping_rows = rows;
    return access;
  }

  bool is(Flag flag) const { return (flags & flag) != 0; }

  const char* name;
  Address base;       // where the first row's elements, the extent or the array starts
  Address last;       // where the last row's elements start, or the extent ends
  std::size_t width;  // bytes of one row if strided, of one element if walked
  Use use;
  Kind kind;
  Role role;
  std::uint16_t flags;
  long skipping_rows;

 private:
  Access with(Flag flag) const {
    Access access = *this;
    access.flags |= flag;
    return access;
  }
};

}  // namespace quartet
