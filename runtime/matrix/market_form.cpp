#include "runtime/matrix/market_form.h"

#include "runtime/matrix/fault.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

template <class Value>
Value choose(const std::string& what, std::string_view word,
             std::initializer_list<std::pair<std::string_view, Value>> choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == word) return value;
    names += (names.empty() ? "" : ", ") + std::string(name);
  }
  throw Fault("the banner's " + what + " is " + quote(word) + ", but must be one of: " + names);
}

}  // namespace

Layout parse_form(std::span<const std::string_view, 3> words, Header& header) {
  const auto layout =
      choose<Layout>("format", words[0], {{"coordinate", Layout::coordinate}, {"array", Layout::array}});
  header.field = choose<Field>("field", words[1],
                               {{"real", Field::real},
                                {"double", Field::real},
                                {"integer", Field::integer},
                                {"unsigned-integer", Field::integer},
                                {"complex", Field::complex},
                                {"pattern", Field::pattern}});
  header.symmetry = choose<Symmetry>("symmetry", words[2],
                                     {{"general", Symmetry::general},
                                      {"symmetric", Symmetry::symmetric},
                                      {"skew-symmetric", Symmetry::skew},
                                      {"hermitian", Symmetry::hermitian}});
  if (layout == Layout::array && header.field == Field::pattern) throw Fault("an array cannot be a pattern");
  return layout;
}

}  // namespace quartet::matrix
