#include "runtime/matrix/market_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "runtime/matrix/fault.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{1} << 16;
constexpr int kNoEntry = -1;

template <class Use>
void for_each_entry(const View& matrix, const Use& use) {
  for (int i = 0; i < matrix.rows; ++i)
    for (int j = matrix.row[i]; j < matrix.row[i + 1]; ++j)
      use(i, matrix.col[j], matrix.val[j], imaginary_part(matrix, j));
}

// What a reader makes of the entries that `list` reports.
template <class List>
Arrays read_back(const Header& header, bool keeps_zeros, const List& list) {
  Piece reals, imaginaries;
  list([&](int row, int column, double real, double imaginary) {
    if (!keeps_zeros && real == 0 && imaginary == 0) return;
    reals.push_back({row, column, real});
    imaginaries.push_back({row, column, imaginary});
  });
  Listing listing;
  listing.header = header;
  listing.line_of = [](std::int64_t /*entry*/) { return 0; };
  listing.add(std::move(reals), std::move(imaginaries));
  Arrays matrix;
  to_matrix(listing, Team(), detail::refer_to(matrix));
  return matrix;
}

bool are_equal(const Arrays& one, const Arrays& other) {
  bool same = one.row == other.row && one.col == other.col;
  for (int j = 0; same && j < one.entries(); ++j)
    same = are_alike(one.val[j], other.val[j]) && are_alike(imaginary_part(one, j), imaginary_part(other, j));
  return same;
}

double in_field(Field field, double value) {
  if (field == Field::pattern) return 1;
  if (field != Field::integer) return value;
  return std::isfinite(value) ? std::trunc(value) : 0;
}

// In the fewest digits that read back as the same number.
template <class Number, class... Format>
void append(std::string& text, Number number, Format... format) {
  std::array<char, std::numeric_limits<double>::max_exponent10 + 4> digits;
  text.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), number, format...).ptr);
  text += ' ';
}

}  // namespace

template <class Use>
void MarketWriter::for_each_listed(const Use& use) const {
  if (layout_ == Layout::coordinate) {
    return for_each_entry(matrix_, [&](int row, int column, double real, double imaginary) {
      if (header_.symmetry == Symmetry::general || row >= column) use(row, column, real, imaginary);
    });
  }
  std::vector<int> entry_at(header_.rows * header_.columns, kNoEntry);
  for (int i = 0; i < matrix_.rows; ++i)
    for (int j = matrix_.row[i]; j < matrix_.row[i + 1]; ++j) entry_at[matrix_.col[j] * header_.rows + i] = j;
  for (int column = 0; column < matrix_.columns; ++column) {
    for (auto row = static_cast<int>(first_listed_row(header_.symmetry, column)); row < matrix_.rows; ++row) {
      const int j = entry_at[column * header_.rows + row];
      use(row, column, j == kNoEntry ? 0 : matrix_.val[j], j == kNoEntry ? 0 : imaginary_part(matrix_, j));
    }
  }
}

MarketWriter::MarketWriter(const View& matrix, const std::string& form)
    : matrix_(matrix), header_{.rows = matrix.rows, .columns = matrix.columns} {
  const std::string plain = matrix.imag.empty() ? "coordinate real general" : "coordinate complex general";
  const std::string wanted = form.empty() ? plain : lower_case(form);
  const std::vector<std::string_view> words = split(wanted);
  if (words.size() != 3)
    throw Fault("the form " + quote(form) + " must have three words, as in '" + plain + "'");
  layout_ = parse_form(std::span(words).first<3>(), header_);
  for (const std::string_view word : words) form_ += " " + std::string(word);

  if (layout_ == Layout::array) check_count(1.0 * matrix.rows * matrix.columns, "entries");
  const bool fits = header_.symmetry == Symmetry::general || matrix.rows == matrix.columns;
  if (!fits || (wanted != plain && !reads_back()))
    throw Fault("the form " + quote(wanted) + " cannot hold this matrix, but '" + plain + "' can");
  for_each_listed([&](auto... /*entry*/) { ++header_.entries; });
}

// An array cannot tell a stored zero from no entry.
bool MarketWriter::reads_back() const {
  const bool keeps_zeros = layout_ == Layout::coordinate;
  const Arrays original =
      read_back({.rows = header_.rows, .columns = header_.columns, .field = Field::complex}, keeps_zeros,
                [&](const auto& use) { for_each_entry(matrix_, use); });
  return are_equal(original, read_back(header_, keeps_zeros, [&](const auto& use) {
                     for_each_listed([&](int row, int column, double real, double imaginary) {
                       use(row, column, in_field(header_.field, real), imaginary);
                     });
                   }));
}

void MarketWriter::write(const std::function<void(std::string_view)>& put) const {
  std::string text = "%%MatrixMarket matrix" + form_ + "\n";
  append(text, header_.rows);
  append(text, header_.columns);
  if (layout_ == Layout::coordinate) append(text, header_.entries);
  text.back() = '\n';
  for_each_listed([&](int row, int column, double real, double imaginary) {
    if (layout_ == Layout::coordinate) {
      append(text, row + 1);
      append(text, column + 1);
    }
    if (header_.field == Field::integer) append(text, real, std::chars_format::fixed);
    if (header_.field == Field::real || header_.field == Field::complex) append(text, real);
    if (header_.field == Field::complex) append(text, imaginary);
    text.back() = '\n';
    if (text.size() < kPieceBytes) return;
    put(text);
    text.clear();
  });
  put(text);
}

}  // namespace quartet::matrix
