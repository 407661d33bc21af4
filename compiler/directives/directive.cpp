#include "compiler/directives/directive.h"

#include <algorithm>
#include <set>
#include <span>

#include "compiler/source/writer.h"
#include "llvm/ADT/StringRef.h"
#include "quartet/distribution.h"
#include "quartet/strategy.h"

namespace quartet::compiler {
namespace {

using Words = std::span<const Word>;
using Names = std::vector<std::string>;

constexpr unsigned kMostTypos = 2;

std::string expression(Words words) {
  Names parts;
  std::ranges::transform(words, std::back_inserter(parts), &Word::text);
  return join(parts, " ");
}

// Whether these words, whose brackets match, are "(", something with no comma of its own, and the matching
// ")".
bool is_one_argument(Words words) {
  if (words.size() < 3 || words.front().text != "(") return false;
  int depth = 0;
  for (const Word& word : words.first(words.size() - 1)) {
    depth += word.text == "(" || word.text == "[" || word.text == "{";
    depth -= word.text == ")" || word.text == "]" || word.text == "}";
    if (depth == 0 || (depth == 1 && word.text == ",")) return false;
  }
  return true;
}

class Parser {
 public:
  explicit Parser(const RecordedDirective& recorded) : words_(recorded.words) {
    directive_.item = recorded.item;
  }

  std::variant<Directive, SyntaxError> run() {
    const Word& name = take();
    directive_.location = name.location;
    if (!expect_one_of(name, "directive", {"forall", "hold", "changed"})) return *error_;
    if (name.text != "forall") {
      directive_.kind = name.text == "hold" ? Directive::Kind::hold : Directive::Kind::changed;
      if (next().text == "(")
        std::ranges::transform(arguments(name), std::back_inserter(directive_.arrays), expression);
    }
    while (!error_ && !next().text.empty()) {
      if (directive_.kind == Directive::Kind::changed)
        fail(next(), "'changed' takes only a list of arrays in parentheses");
      else
        clause();
    }
    if (error_) return *error_;
    return directive_;
  }

 private:
  const Word& next() const { return words_[position_]; }
  const Word& take() { return words_[position_ + 1 < words_.size() ? position_++ : position_]; }

  bool fail(const Word& at, std::string text) {
    if (!error_) error_ = {at.location, std::move(text)};
    return false;
  }

  bool expect_one_of(const Word& word, const std::string& what, const Names& names) {
    if (std::ranges::count(names, word.text) > 0) return true;
    if (word.text.empty()) return fail(word, "expected a " + what + ": " + join(names));
    const auto typos = [&](const std::string& name) {
      return llvm::StringRef(name).edit_distance(word.text, true, kMostTypos);
    };
    const std::string& nearest = *std::ranges::min_element(names, {}, typos);
    const bool is_near = typos(nearest) <= kMostTypos && typos(nearest) < nearest.size();
    return fail(word, "unknown " + what + " '" + word.text + "'; " +
                          (is_near ? "did you mean '" + nearest + "'?" : "expected one of: " + join(names)));
  }

  // The parenthesised list that comes next, split at its outermost commas.
  std::vector<Words> arguments(const Word& owner) {
    if (next().text != "(")
      return fail(next(), "expected '(' after '" + owner.text + "'"), std::vector<Words>{};
    take();
    std::vector<Words> list;
    std::string closers = ")";
    for (std::size_t first = position_; !error_ && !closers.empty(); take()) {
      const std::string& text = next().text;
      if (text == "(" || text == "[" || text == "{") {
        closers += text == "(" ? ')' : text == "[" ? ']' : '}';
      } else if (text.empty() || text == ";" ||
                 ((text == ")" || text == "]" || text == "}") && text[0] != closers.back())) {
        fail(next(), std::string("expected '") + closers.back() + "'");
      } else if (closers.size() == 1 && (text == "," || text == ")")) {
        if (position_ == first) fail(next(), "expected an argument of '" + owner.text + "'");
        list.push_back(words_.subspan(first, position_ - first));
        first = position_ + 1;
      }
      if (text.size() == 1 && text[0] == closers.back()) closers.pop_back();
    }
    return error_ ? std::vector<Words>{} : list;
  }

  std::vector<Words> arguments(const Word& owner, std::size_t count) {
    std::vector<Words> list = arguments(owner);
    if (list.size() != count)
      fail(owner, "'" + owner.text + "' takes " +
                      (count == 1 ? "one argument" : "two arguments, for rows and columns"));
    return error_ ? std::vector<Words>{} : list;
  }

  std::optional<Word> choice(const Word& clause, const std::string& what, Names names) {
    names.emplace_back("auto");
    const std::vector<Words> list = arguments(clause, 1);
    if (list.empty() || !expect_one_of({expression(list[0]), list[0][0].location}, what, names) ||
        list[0][0].text == "auto")
      return std::nullopt;
    return list[0][0];
  }

  std::string distribution(Words words) {
    if (!expect_one_of(words[0], "distribution", {"block", "cyclic", "balanced", "*", "auto"})) return {};
    const bool has_size = is_one_argument(words.subspan(1));
    if (words[0].text == "cyclic" ? !has_size : words.size() > 1)
      fail(words[0], words[0].text == "cyclic" ? "expected a block size, as in 'cyclic(4)'"
                                               : "'" + words[0].text + "' takes no argument");
    return has_size ? "cyclic(" + expression(words.subspan(2, words.size() - 3)) + ")" : words[0].text;
  }

  void mapping(const Word& name) {
    Mapping& mapping = directive_.mapping;
    if (name.text == "enumerate") {
      if (const std::optional<Word> method =
              choice(name, "enumeration", {std::begin(kEnumerationNames), std::end(kEnumerationNames)}))
        mapping.enumerate = {{method->text}, name.location};
      return;
    }
    Mapping::Clause& clause = name.text == "onto" ? mapping.onto : mapping.distribute;
    clause.location = name.location;
    for (const Words words : arguments(name, 2))
      clause.arguments.push_back(name.text == "onto" ? expression(words) : distribution(words));
  }

  void clause() {
    if (!seen_.empty() && next().text == ",") take();
    const Word& name = take();
    if (!expect_one_of(name, "clause",
                       {"format", "distribute", "onto", "enumerate", "target", "independent"}))
      return;
    if (!seen_.insert(name.text).second) fail(name, "'" + name.text + "' is given twice");
    if (directive_.kind == Directive::Kind::hold && (name.text == "enumerate" || name.text == "independent"))
      fail(name, "'" + name.text + "' belongs on a forall, not on a hold");

    if (name.text == "independent") {
      directive_.is_independent = true;
    } else if (name.text == "format") {
      directive_.format = choice(name, "format", {std::begin(kFormatNames), std::end(kFormatNames)});
    } else if (name.text == "target") {
      if (const std::optional<Word> target = choice(name, "target", {"host", "device"}))
        directive_.target = target->text == "device" ? Target::device : Target::host;
    } else {
      mapping(name);
    }
  }

  Words words_;
  std::size_t position_ = 0;
  Directive directive_;
  std::set<std::string> seen_;
  std::optional<SyntaxError> error_;
};

}  // namespace

std::variant<Directive, SyntaxError> parse_directive(const RecordedDirective& recorded) {
  return Parser(recorded).run();
}

}  // namespace quartet::compiler
