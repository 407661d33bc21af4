// Words and numbers, read the same in every locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace quartet::matrix {

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }

std::string lower_case(std::string_view text);

bool is_digits(std::string_view word);

std::string_view trim(std::string_view text, std::string_view any_of = " \t");

// Removes the first line and its end, which is LF, CR LF or CR.
std::string_view take_line(std::string_view& text);

// The non-empty runs between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t");

// For a message: in quotes, shortened, and with every byte that is not printable ASCII escaped.
std::string quote(std::string_view text);

// What a Fortran edit descriptor such as 1P4E20.12 says of a number that leaves it unsaid.
struct Implied {
  int decimals = 0;  // digits after the point, if it has no point
  int scale = 0;     // the power of ten to divide by, if it has no exponent
};

// A number as C or Fortran writes it: -.5, +1.0D+03, 1.0D 03, 1.0-100, inf. Throws an Error that calls it
// `what`.
double parse_real(std::string_view word, std::string_view what, Implied implied = {});

// The same for a count or an index. It may be spelled 1.0e+02, and is clamped far beyond every limit.
std::int64_t parse_whole(std::string_view word, std::string_view what);

}  // namespace quartet::matrix
