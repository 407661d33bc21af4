#include "runtime/matrix/text.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "runtime/matrix/error.h"

namespace quartet::matrix {
namespace {

constexpr std::size_t kLongestQuote = 60;

std::string_view without_plus(std::string_view word) {
  return word.starts_with('+') && !word.starts_with("+-") ? word.substr(1) : word;
}

// A magnitude beyond a double's range rounds to zero or infinity.
std::optional<double> parse_c_real(std::string_view word) {
  double value = 0;
  const char* const end = word.data() + word.size();
  const auto [stop, error] = fast_float::from_chars(word.data(), end, value);
  if (error == std::errc::invalid_argument || stop != end) return std::nullopt;
  return value;
}

// Fortran's exponents: E or D, a sign that may be blank, and no letter at all once there are three digits.
std::optional<int> parse_exponent(std::string_view text, bool letter_needed) {
  if (text.find_first_of("eEdD") == 0) {
    text.remove_prefix(text.find(' ') == 1 ? 2 : 1);
  } else if (letter_needed || text.find_first_of("+-") != 0) {
    return std::nullopt;
  }
  text = without_plus(text);
  int exponent = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), exponent);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return exponent;
}

// Respells the number as C would, so that it is rounded only once.
std::optional<double> parse_fortran_real(std::string_view word, Implied implied) {
  const std::string_view mantissa =
      word.substr(0, word.find_first_not_of("0123456789.", word.starts_with('-')));
  if (mantissa.empty() || mantissa == "-") return parse_c_real(word);  // inf or nan
  const bool has_point = mantissa.find('.') != std::string_view::npos;
  const std::string_view rest = word.substr(mantissa.size());
  const std::optional<int> written = rest.empty() ? -implied.scale : parse_exponent(rest, !has_point);
  if (!written) return std::nullopt;
  const std::int64_t exponent = std::int64_t{*written} - (has_point ? 0 : implied.decimals);
  return parse_c_real(std::string(mantissa) + 'e' + std::to_string(exponent));
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

bool is_digits(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string_view trim(std::string_view text, std::string_view any_of) {
  text = text.substr(0, text.find_last_not_of(any_of) + 1);
  return text.substr(std::min(text.size(), text.find_first_not_of(any_of)));
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, is_line_end));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
  return line;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, begin);
    words.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
  return words;
}

std::string quote(std::string_view text) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  std::string quoted = "'";
  for (const unsigned char c : text.substr(0, kLongestQuote)) {
    if (c >= ' ' && c <= '~') {
      quoted += static_cast<char>(c);
    } else {
      quoted += {'\\', 'x', kHexDigits[c / 16], kHexDigits[c % 16]};
    }
  }
  return quoted + (text.size() > kLongestQuote ? "...'" : "'");
}

double parse_real(std::string_view word, std::string_view what, Implied implied) {
  if (word.empty()) throw Error("the " + std::string(what) + " is missing");
  if (const std::optional<double> value = parse_fortran_real(without_plus(word), implied)) return *value;
  const bool has_comma = word.find_first_of(",;") != std::string_view::npos;
  throw Error(
      "the " + std::string(what) + " " + quote(word) + " is not a number" +
      (has_comma ? ": write a decimal point, not a decimal comma, and only blanks between numbers" : ""));
}

std::int64_t parse_whole(std::string_view word, std::string_view what) {
  constexpr double kBeyondLimits = 1e15;
  const std::optional<double> plain = parse_c_real(word);
  const double number = plain ? *plain : parse_real(word, what);
  if (number != std::trunc(number))
    throw Error("the " + std::string(what) + " " + quote(word) + " is not a whole number");
  return static_cast<std::int64_t>(std::clamp(number, -kBeyondLimits, kBeyondLimits));
}

}  // namespace quartet::matrix
