// The parser gives any words a located error, or a directive whose expressions cannot break out of the
// generated code that they are pasted into.
#include <algorithm>
#include <cctype>
#include <string_view>

#include "compiler/directives/directive.h"
#include "testsuite/fuzz/require.h"

namespace quartet::fuzz {
namespace {

using namespace compiler;

bool is_in_name(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

// Names and numbers are words, as is each other character but a blank. The k-th has location k + 1.
RecordedDirective record(std::string_view text) {
  RecordedDirective recorded;
  const auto add = [&](std::string_view word) {
    const auto number = static_cast<unsigned>(recorded.words.size() + 1);
    recorded.words.push_back({std::string(word), clang::SourceLocation::getFromRawEncoding(number)});
  };
  while (!text.empty()) {
    const auto length = std::max<std::size_t>(std::ranges::find_if_not(text, is_in_name) - text.begin(), 1);
    if (std::isspace(static_cast<unsigned char>(text.front())) == 0) add(text.substr(0, length));
    text.remove_prefix(length);
  }
  add("");
  return recorded;
}

bool is_one_expression(std::string_view text) {
  constexpr std::string_view kOpeners = "([{", kClosers = ")]}";
  std::string expected;
  for (const char c : text) {
    if (kOpeners.find(c) != std::string_view::npos) {
      expected += kClosers[kOpeners.find(c)];
    } else if (kClosers.find(c) != std::string_view::npos) {
      if (!expected.ends_with(c)) return false;
      expected.pop_back();
    } else if (c == ';' || (c == ',' && expected.empty())) {
      return false;
    }
  }
  return !text.empty() && expected.empty();
}

void check_directive(const Directive& directive) {
  const Mapping& mapping = directive.mapping;
  require(std::ranges::all_of(directive.arrays, is_one_expression), "an array is one expression");
  require(std::ranges::all_of(mapping.onto.arguments, is_one_expression), "a side is one expression");
  for (const std::string_view distribution : mapping.distribute.arguments) {
    constexpr std::string_view kCyclic = "cyclic(";
    require(
        !distribution.starts_with(kCyclic) ||
            is_one_expression(distribution.substr(kCyclic.size(), distribution.size() - kCyclic.size() - 1)),
        "a block size is one expression");
  }
  for (const Mapping::Clause& clause : {mapping.distribute, mapping.onto})
    require(!clause.is_given() || clause.arguments.size() == 2, "a mesh has two axes");
}

void check_parser(std::string_view text) {
  const RecordedDirective recorded = record(text);
  const std::variant<Directive, SyntaxError> parsed = parse_directive(recorded);
  if (const auto* directive = std::get_if<Directive>(&parsed)) return check_directive(*directive);
  const auto& error = std::get<SyntaxError>(parsed);
  require(!error.text.empty(), "an error has a text");
  require(std::ranges::count(recorded.words, error.location, &Word::location) == 1, "an error is at a word");
}

}  // namespace
}  // namespace quartet::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  quartet::fuzz::check_parser({reinterpret_cast<const char*>(data), size});
  return 0;
}
