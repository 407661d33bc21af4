// A matrix as a file lists it, and the checks that are the same in every file format.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/matrix/assemble.h"

namespace quartet::matrix {

enum class Layout : std::uint8_t { coordinate, array };
enum class Field : std::uint8_t { pattern, integer, real, complex };
enum class Symmetry : std::uint8_t { general, symmetric, skew, hermitian };

struct Header {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;  // as listed, before a symmetric form is expanded
  Layout layout = Layout::coordinate;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;

  // An array lists its columns in turn, each from this row down.
  std::int64_t first_listed_row(std::int64_t column) const {
    if (symmetry == Symmetry::general) return 0;
    return symmetry == Symmetry::skew ? column + 1 : column;
  }
};

// Entries from this one on stand on consecutive lines, until the next mark.
struct LineMark {
  std::int64_t entry;
  std::int64_t line;
};

std::int64_t line_of(const std::vector<LineMark>& marks, std::int64_t entry);

// The *listed* entries are those of the file. Of them, it keeps those that reach its window.
struct Listing {
  Header header;
  Window window = {};
  std::vector<Piece> real = {};
  std::vector<Piece> imaginary = {};  // the same positions again, if the field is complex
  std::vector<int> kept = {};         // their numbers among the listed; empty without a window
  // The line of the k-th listed entry.
  std::function<std::int64_t(std::int64_t)> line_of = [](std::int64_t) { return 0; };

  // Takes the listed entries from number `first` on, or if there are `places`, those that lie so far after
  // it. `next_imaginary` may be empty.
  void add(Piece next_real, Piece next_imaginary, std::int64_t first = 0, std::span<const int> places = {});
  // Takes the listed entry with this number.
  void add(const Entry& entry, std::optional<double> imaginary_part, std::int64_t number);
  std::int64_t number_of_kept(std::int64_t entry) const { return kept.empty() ? entry : kept[entry]; }
  std::int64_t line_of_kept(std::int64_t entry) const { return line_of(number_of_kept(entry)); }
};

// Expands a symmetric form, after checking that the entries do not contradict it.
void to_matrix(Listing listing, const Team& team, const detail::MatrixRef& into);

// The number of the first entry whose mirror is not listed with the same value, if there is one.
std::optional<std::int64_t> find_unmirrored(const std::vector<Piece>& pieces);

// These throw an Error with no line.
std::int64_t parse_count(std::string_view word, const std::string& things);
// The *form* is the last three words of a Matrix Market banner, in lower case: layout, field and symmetry.
Header parse_form(std::span<const std::string_view, 3> words);
void check_header(const Header& header);
[[noreturn]] void refuse_early_end(std::int64_t count, const std::string& things, std::int64_t found);
// Takes an index in [1, size], and returns it counted from 0. `axis` is "row", "column" or "vertex".
int parse_index(std::string_view word, std::int64_t size, std::string_view axis);

}  // namespace quartet::matrix
