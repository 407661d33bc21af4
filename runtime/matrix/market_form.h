// The *form* of a Matrix Market file is the last three words of its banner: format, field and symmetry.
#pragma once

#include <span>

#include "runtime/matrix/listing.h"

namespace quartet::matrix {

enum class Layout : std::uint8_t { coordinate, array };

// Takes words in lower case, and sets the header's field and symmetry. Throws a Fault with no line.
Layout parse_form(std::span<const std::string_view, 3> words, Header& header);

// An array lists its columns in turn, each from this row down.
inline std::int64_t first_listed_row(Symmetry symmetry, std::int64_t column) {
  if (symmetry == Symmetry::general) return 0;
  return symmetry == Symmetry::skew ? column + 1 : column;
}

}  // namespace quartet::matrix
