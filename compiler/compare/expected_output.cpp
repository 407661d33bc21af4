#include "compiler/compare/expected_output.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace quartet::compare {
namespace {

using llvm::StringRef;

// Another order of summation may move a number this many times as far as rounding one way did. Less would
// call right variants wrong, when the errors of the few runs that we learn from happen to cancel.
constexpr double kSafetyFactor = 100;
// Likewise for any fraction, relative to its size.
constexpr double kLeastRelativeSlack = 1e-12;
// A fraction printed with this many digits may also differ by one in the last.
constexpr long kManyDigits = 4;
constexpr std::size_t kLongestQuote = 100;

bool is_in_word(char c) { return llvm::isAlnum(c) || StringRef("_.+-").contains(c); }

bool is_integer(StringRef number) { return number.find_first_of(".eE") == StringRef::npos; }

double last_digit_slack(StringRef number, double value) {
  const StringRef digits = number.take_until([](char c) { return c == 'e' || c == 'E'; }).ltrim("-0.");
  const long count = llvm::count_if(digits, llvm::isDigit);
  if (is_integer(number) || count < kManyDigits) return 0;
  return 1.5 * std::pow(10, std::floor(std::log10(std::abs(value))) + static_cast<double>(1 - count));
}

}  // namespace

ExpectedOutput::Word::Word(StringRef written) : text(written) {
  // The sign of a NaN depends on the order of operands, and that of a printed zero on rounding.
  if (text.equals_insensitive("-nan") || text.starts_with("+")) text = text.drop_front();
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc() && std::isfinite(value)) number = text.take_front(end - text.begin());
}

bool ExpectedOutput::Word::is_like(const Word& other) const {
  return number.empty() == other.number.empty() &&
         text.substr(number.size()) == other.text.substr(other.number.size());
}

bool ExpectedOutput::Word::admits(const Word& other) const {
  if (is_ignored || text == other.text) return true;
  if (!is_like(other)) return false;
  const double distance = std::abs(value - other.value);
  // Long integers that differ may be equal as doubles.
  if (is_integer(number) && is_integer(other.number))
    return distance < slack || (value == 0 && distance == 0);
  return distance <=
         std::max({slack, kLeastRelativeSlack * std::abs(value), last_digit_slack(number, value)});
}

bool ExpectedOutput::Line::is_like(const Line& other) const {
  return is_ignored || std::ranges::equal(words, other.words, [](const Word& ours, const Word& theirs) {
           return ours.is_ignored || ours.is_like(theirs);
         });
}

bool ExpectedOutput::Line::admits(const Line& other) const {
  return is_ignored || std::ranges::equal(words, other.words, &Word::admits);
}

void ExpectedOutput::Line::learn(const Line& other, bool is_rounding) {
  is_ignored |= words.size() != other.words.size();
  if (is_ignored) return;
  for (auto [ours, theirs] : llvm::zip(words, other.words)) {
    if (ours.text == theirs.text) continue;
    if (is_rounding && ours.is_like(theirs))
      ours.slack = std::max(ours.slack, kSafetyFactor * std::abs(ours.value - theirs.value));
    else
      ours.is_ignored = true;
  }
}

// Blanks only separate, since a column's padding depends on its number.
std::vector<ExpectedOutput::Line> ExpectedOutput::split_lines(StringRef text) {
  std::vector<Line> lines;
  while (!text.empty()) {
    Line& line = lines.emplace_back();
    std::tie(line.text, text) = text.split('\n');
    for (StringRef rest = line.text.ltrim(); !rest.empty();) {
      const std::size_t length = std::max<std::size_t>(rest.take_while(is_in_word).size(), 1);
      line.words.emplace_back(rest.take_front(length));
      rest = rest.substr(length).ltrim();
    }
  }
  return lines;
}

void ExpectedOutput::learn(StringRef text, bool is_rounding) {
  const std::vector<Line> others = split_lines(text);
  is_open_ended_ |= others.size() != lines_.size();
  if (is_open_ended_) lines_.erase(std::ranges::mismatch(lines_, others, &Line::is_like).in1, lines_.end());
  for (auto [ours, theirs] : llvm::zip(lines_, others)) ours.learn(theirs, is_rounding);
}

std::string ExpectedOutput::first_difference(StringRef text) const {
  const std::vector<Line> others = split_lines(text);
  const auto [ours, theirs] = std::ranges::mismatch(lines_, others, &Line::admits);
  const bool has_ours = ours != lines_.end(), has_theirs = theirs != others.end();
  if (is_open_ended_ ? !has_ours || !has_theirs || !ours->is_like(*theirs) : !has_ours && !has_theirs)
    return {};
  const auto quote = [](const Line& line) { return "'" + line.text.take_front(kLongestQuote).str() + "'"; };
  return llvm::formatv("line {0} of its output is {1}, but the original's is {2}", ours - lines_.begin() + 1,
                       has_theirs ? quote(*theirs) : "missing", has_ours ? quote(*ours) : "missing");
}

long ExpectedOutput::words() const {
  long count = 0;
  for (const Line& line : split_lines(text_)) count += std::ssize(line.words);
  return count;
}

long ExpectedOutput::words_compared() const {
  long count = 0;
  for (const Line& line : lines_)
    count += line.is_ignored ? 0 : std::ranges::count(line.words, false, &Word::is_ignored);
  return count;
}

}  // namespace quartet::compare
