// Writes a Matrix Market file.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "runtime/matrix/error.h"
#include "runtime/matrix/io/listing.h"
#include "runtime/matrix/text.h"
#include "runtime/matrix/values.h"
#include "runtime/simd/float_modes.h"
#include "runtime/support/output_file.h"

namespace quartet::matrix {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{1} << 16;
constexpr int kNoEntry = -1;

// A matrix that is only read.
struct View {
  explicit View(const detail::MatrixView& matrix)
      : rows(matrix.rows),
        columns(matrix.columns),
        row(matrix.row.data, matrix.row.size),
        col(matrix.col.data, matrix.col.size),
        val(matrix.val.data, matrix.val.size),
        imag(matrix.imag.data, matrix.imag.size) {}

  int rows, columns;
  std::span<const int> row, col;
  std::span<const double> val, imag;
};

bool is_well_formed(const View& matrix) {
  const auto in_range = [&](int column) { return column >= 0 && column < matrix.columns; };
  return matrix.rows >= 0 && matrix.columns >= 0 && matrix.row.size() == std::size_t{1} + matrix.rows &&
         matrix.row.front() == 0 && matrix.row.back() == std::ssize(matrix.col) &&
         std::is_sorted(matrix.row.begin(), matrix.row.end()) && matrix.val.size() == matrix.col.size() &&
         (matrix.imag.empty() || matrix.imag.size() == matrix.col.size()) &&
         std::all_of(matrix.col.begin(), matrix.col.end(), in_range);
}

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
  Listing listing{header};
  listing.add(std::move(reals), std::move(imaginaries));
  Arrays matrix;
  to_matrix(std::move(listing), Team(), detail::refer_to(matrix));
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

// Calls `use(row, column, real, imaginary)` for what the file lists, in its order.
template <class Use>
void for_each_listed(const View& matrix, const Header& header, const Use& use) {
  if (header.layout == Layout::coordinate) {
    return for_each_entry(matrix, [&](int row, int column, double real, double imaginary) {
      if (header.symmetry == Symmetry::general || row >= column) use(row, column, real, imaginary);
    });
  }
  std::vector<int> entry_at(header.rows * header.columns, kNoEntry);
  for (int i = 0; i < matrix.rows; ++i)
    for (int j = matrix.row[i]; j < matrix.row[i + 1]; ++j) entry_at[matrix.col[j] * header.rows + i] = j;
  for (int column = 0; column < matrix.columns; ++column) {
    for (auto row = static_cast<int>(header.first_listed_row(column)); row < matrix.rows; ++row) {
      const int j = entry_at[column * header.rows + row];
      use(row, column, j == kNoEntry ? 0 : matrix.val[j], j == kNoEntry ? 0 : imaginary_part(matrix, j));
    }
  }
}

// An array cannot tell a stored zero from no entry.
bool reads_back(const View& matrix, const Header& header) {
  const bool keeps_zeros = header.layout == Layout::coordinate;
  const Arrays original = read_back({.rows = header.rows, .columns = header.columns, .field = Field::complex},
                                    keeps_zeros, [&](const auto& use) { for_each_entry(matrix, use); });
  return are_equal(original, read_back(header, keeps_zeros, [&](const auto& use) {
                     for_each_listed(matrix, header, [&](int row, int column, double real, double imaginary) {
                       use(row, column, in_field(header.field, real), imaginary);
                     });
                   }));
}

// `text` starts as the banner.
void write(const View& matrix, const Header& header, std::string text, detail::OutputFile file) {
  append(text, header.rows);
  append(text, header.columns);
  if (header.layout == Layout::coordinate) append(text, header.entries);
  text.back() = '\n';
  for_each_listed(matrix, header, [&](int row, int column, double real, double imaginary) {
    if (header.layout == Layout::coordinate) {
      append(text, row + 1);
      append(text, column + 1);
    }
    if (header.field == Field::integer) append(text, real, std::chars_format::fixed);
    if (header.field == Field::real || header.field == Field::complex) append(text, real);
    if (header.field == Field::complex) append(text, imaginary);
    text.back() = '\n';
    if (text.size() < kPieceBytes) return;
    file.write(text);
    text.clear();
  });
  file.commit(text);
}

// An empty form is general coordinates, real or complex.
void save(const View& matrix, const std::string& path, const std::string& form) {
  if (!is_well_formed(matrix)) throw Error("the matrix's sizes, row offsets and columns disagree");
  const std::string plain = matrix.imag.empty() ? "coordinate real general" : "coordinate complex general";
  const std::string wanted = form.empty() ? plain : lower_case(form);
  const std::vector<std::string_view> words = split(wanted);
  if (words.size() != 3)
    throw Error("the form " + quote(form) + " must have three words, as in '" + plain + "'");
  Header header = parse_form(std::span(words).first<3>());
  header.rows = matrix.rows;
  header.columns = matrix.columns;

  if (header.layout == Layout::array) check_count(1.0 * matrix.rows * matrix.columns, "entries");
  const bool fits = header.symmetry == Symmetry::general || matrix.rows == matrix.columns;
  if (!fits || (wanted != plain && !reads_back(matrix, header)))
    throw Error("the form " + quote(wanted) + " cannot hold this matrix, but '" + plain + "' can");
  for_each_listed(matrix, header, [&](auto... /*entry*/) { ++header.entries; });
  std::string banner = "%%MatrixMarket matrix";
  for (const std::string_view word : words) banner += " " + std::string(word);
  write(matrix, header, banner + "\n", detail::OutputFile(path));
}

}  // namespace
}  // namespace quartet::matrix

const char* quartet::detail::write_matrix(const MatrixView& view, const char* path, const char* form) {
  using namespace matrix;
  const simd::ScopedFloatModes usual{simd::FloatModes()};
  return error_of([&] {
    try {
      save(View(view), path, form);
    } catch (const Error& error) {
      throw Error(path + std::string(": not written, because ") + error.what());
    } catch (const std::system_error& error) {
      throw Error(path + (": cannot write the file: " + error.code().message()));
    }
  });
}
