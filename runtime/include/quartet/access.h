// How generated code spells a QuartetAccess. quartet/description.h says what its fields mean.
#pragma once

#include <cstddef>

#include "quartet/description.h"
#include "quartet/extent.h"

namespace quartet {

class AccessBuilder : public Access {
 public:
  AccessBuilder(const char* array, Use how, Kind spread, Address first, Address end, std::size_t bytes)
      : Access() {
    name = array, use = how, kind = spread;
    base = first, last = end, width = bytes;
  }

  AccessBuilder& pattern() { return role = Role::pattern, *this; }
  AccessBuilder& values() { return role = Role::values, *this; }
  AccessBuilder& selection() { return role = Role::selection, *this; }

  AccessBuilder& unaliased() { return is_unaliased = true, *this; }
  AccessBuilder& read_ahead() { return feeds_control = true, *this; }
  AccessBuilder& in_source() { return is_in_source = true, *this; }
  AccessBuilder& uninspected() { return is_uninspected = true, *this; }
  AccessBuilder& in_every_row() { return is_in_every_row = true, *this; }
  AccessBuilder& row_bounds() { return is_row_bounds = true, *this; }
  AccessBuilder& at_entry() { return is_at_entry = true, *this; }
  AccessBuilder& at_column() { return is_at_column = true, *this; }
  // It reads `elements` elements from base[column * spacing] on.
  AccessBuilder& at_column(long spacing, long elements) {
    if (spacing < 1 || elements > spacing) return *this;
    width *= static_cast<std::size_t>(spacing);
    return elements < spacing ? at_column().unsure() : at_column();
  }

  AccessBuilder& unsure() { return is_unsure = true, *this; }
  AccessBuilder& unsure_outside(Extent container) {
    const bool is_inside = container.begin <= base && container.begin <= last &&
                           base + width <= container.end && last + width <= container.end;
    return is_inside ? *this : unsure();
  }
  AccessBuilder& exact() { return is_exact = true, *this; }
  AccessBuilder& floating() { return is_floating = true, *this; }
  AccessBuilder& source_element() { return is_source_element = true, *this; }
  AccessBuilder& uncompared() { return is_uncompared = true, *this; }
  AccessBuilder& also_strided() { return is_also_strided = true, *this; }
  AccessBuilder& may_skip(std::uint8_t element_size) { return skipped_size = element_size, *this; }
  AccessBuilder& skipped_by_last(long rows) { return skipping_rows = rows, *this; }
};

template <class T>
AccessBuilder strided(const char* name, Use use, const T* first_row, const T* last_row, long elements = 1) {
  const std::size_t bytes = elements > 0 ? static_cast<std::size_t>(elements) * sizeof(T) : 0;
  return {name, use, AccessKind::strided, address_of(first_row), address_of(last_row), bytes};
}

inline AccessBuilder within(const char* name, Use use, Extent known) {
  return {name, use, AccessKind::within, known.begin, known.end, 1};
}

template <class T>
AccessBuilder indirect(const char* name, Use use, const T* base) {
  return {name, use, AccessKind::indirect, address_of(base), 0, detail::kSizeOf<T>};
}

// Where each row has a pointer of its own.
inline AccessBuilder indirect(const char* name, Use use, std::nullptr_t) {
  return {name, use, AccessKind::indirect, 0, 0, 1};
}

}  // namespace quartet
