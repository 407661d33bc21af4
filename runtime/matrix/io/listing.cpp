#include "runtime/matrix/io/listing.h"

#include <malloc.h>

#include <algorithm>
#include <bit>
#include <string>
#include <tuple>
#include <utility>

#include "runtime/matrix/error.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

// Empty rows take memory but no room in the file. This keeps a few bytes from claiming gigabytes.
constexpr std::int64_t kMaxExcessOverEntries = 100'000'000;
// Smaller pieces share out better among threads, but each has its own counters.
constexpr std::size_t kKeptPieceEntries = 1 << 14;

std::string position(int row, int column) {
  return "(" + std::to_string(row + 1) + ", " + std::to_string(column + 1) + ")";
}

// Calls `use(entry, k)` on the k-th entry listed.
template <class Use>
void for_each_listed(const std::vector<Piece>& pieces, const Use& use) {
  std::int64_t k = 0;
  for (const Piece& piece : pieces) {
    for (const Entry& entry : piece) use(entry, k++);
  }
}

// An entry may stand in either triangle, but one that stands in both would be counted twice.
void check_no_mirrors(const Listing& listing) {
  std::int64_t above = 0;
  std::int64_t below = 0;
  for_each_listed(listing.real, [&](const Entry& entry, std::int64_t) {
    above += entry.row < entry.column;
    below += entry.row > entry.column;
  });
  if (above == 0 || below == 0) return;

  std::vector<std::pair<int, int>> upper;
  for_each_listed(listing.real, [&](const Entry& entry, std::int64_t) {
    if (entry.row < entry.column) upper.emplace_back(entry.row, entry.column);
  });
  std::sort(upper.begin(), upper.end());
  for_each_listed(listing.real, [&](const Entry& entry, std::int64_t k) {
    if (std::binary_search(upper.begin(), upper.end(), std::pair(entry.column, entry.row)))
      throw Error("a symmetric form lists one triangle, but entry " + position(entry.row, entry.column) +
                      " and its mirror are both here: declare the matrix general, or drop one triangle",
                  listing.line_of_kept(k));
  });
}

void check_zero_diagonal(const Listing& listing, const std::vector<Piece>& pieces) {
  for_each_listed(pieces, [&](const Entry& entry, std::int64_t k) {
    if (entry.row == entry.column && entry.value != 0)
      throw Error("a skew-symmetric matrix has a zero diagonal, but entry " +
                      position(entry.row, entry.column) + " is not zero",
                  listing.line_of_kept(k));
  });
}

}  // namespace

std::int64_t line_of(const std::vector<LineMark>& marks, std::int64_t entry) {
  const auto after = std::partition_point(marks.begin(), marks.end(),
                                          [&](const LineMark& mark) { return mark.entry <= entry; });
  return after[-1].line + entry - after[-1].entry;
}

void Listing::add(Piece next_real, Piece next_imaginary, std::int64_t first, std::span<const int> places) {
  if (window.shares == 1) {
    real.push_back(std::move(next_real));
    imaginary.push_back(std::move(next_imaginary));
    return;
  }
  for (int k = 0; k < std::ssize(next_real); ++k)
    add(next_real[k], next_imaginary.empty() ? std::nullopt : std::optional(next_imaginary[k].value),
        first + (places.empty() ? k : places[k]));
}

void Listing::add(const Entry& entry, std::optional<double> imaginary_part, std::int64_t number) {
  if (window.shares > 1) {
    if (!reaches(entry, window.of(header.rows), header.symmetry != Symmetry::general)) return;
    kept.push_back(static_cast<int>(number));
  }
  if (real.empty() || real.back().size() >= kKeptPieceEntries) {
    real.emplace_back().reserve(kKeptPieceEntries);
    imaginary.emplace_back();
  }
  real.back().push_back(entry);
  if (imaginary_part) imaginary.back().push_back({entry.row, entry.column, *imaginary_part});
}

std::optional<std::int64_t> find_unmirrored(const std::vector<Piece>& pieces) {
  const auto key = [](const Entry& entry) {
    return std::tuple(std::min(entry.row, entry.column), std::max(entry.row, entry.column),
                      std::bit_cast<std::uint64_t>(entry.value));
  };
  std::vector<decltype(key({}))> upper, lower;
  for_each_listed(pieces, [&](const Entry& entry, std::int64_t) {
    if (entry.row != entry.column) (entry.row < entry.column ? upper : lower).push_back(key(entry));
  });
  std::ranges::sort(upper);
  std::ranges::sort(lower);
  std::optional<std::int64_t> found;
  if (upper == lower) return found;
  for_each_listed(pieces, [&](const Entry& entry, std::int64_t k) {
    if (!found && std::ranges::equal_range(upper, key(entry)).size() !=
                      std::ranges::equal_range(lower, key(entry)).size())
      found = k;
  });
  return found;
}

void to_matrix(Listing listing, const Team& team, const detail::MatrixRef& into) {
  const Symmetry symmetry = listing.header.symmetry;
  Mirror mirror = Mirror::none;
  if (symmetry != Symmetry::general) {
    check_no_mirrors(listing);
    mirror = Mirror::same;
  }
  if (symmetry == Symmetry::skew) {
    check_zero_diagonal(listing, listing.real);
    check_zero_diagonal(listing, listing.imaginary);
    mirror = Mirror::negated;
  }
  // What follows needs the most memory, and the parcels have left holes between the pieces.
  listing.kept = std::vector<int>();
  if (listing.window.swap) malloc_trim(0);
  const auto rows = static_cast<int>(listing.header.rows);
  const auto columns = static_cast<int>(listing.header.columns);
  assemble(rows, columns, listing.real, mirror, team, Destination(into, listing.window));
  if (listing.header.field != Field::complex) return;
  Arrays same_pattern;
  Destination imaginary(same_pattern, listing.window);
  imaginary.matrix.val = into.imag;
  assemble(rows, columns, listing.imaginary, symmetry == Symmetry::hermitian ? Mirror::negated : mirror, team,
           imaginary);
}

std::int64_t parse_count(std::string_view word, const std::string& things) {
  const std::int64_t count = parse_whole(word, "number of " + things);
  if (count < 0) throw Error("the number of " + things + " " + quote(word) + " is negative");
  check_count(static_cast<double>(count), things + " (" + quote(word) + ")");
  return count;
}

void check_header(const Header& header) {
  const std::string shape = std::to_string(header.rows) + " x " + std::to_string(header.columns);
  if (header.symmetry != Symmetry::general && header.rows != header.columns)
    throw Error("a symmetric form must be square, but the matrix is " + shape);
  if (std::max(header.rows, header.columns) > header.entries + kMaxExcessOverEntries)
    throw Error(shape + " is too large for " + std::to_string(header.entries) + " entries: the limit is " +
                std::to_string(kMaxExcessOverEntries) + " more rows or columns than entries");
}

void refuse_early_end(std::int64_t count, const std::string& things, std::int64_t found) {
  throw Error("the file ends early: " + std::to_string(count) + " " + things + " declared, " +
              std::to_string(found) + " found");
}

int parse_index(std::string_view word, std::int64_t size, std::string_view axis) {
  const std::int64_t index = parse_whole(word, axis);
  if (index >= 1 && index <= size) return static_cast<int>(index - 1);
  const std::string name(axis);
  throw Error(name + " " + quote(word) + " is out of range: " +
              (index < 1 ? "indices start at 1" : "the last " + name + " is " + std::to_string(size)));
}

}  // namespace quartet::matrix
