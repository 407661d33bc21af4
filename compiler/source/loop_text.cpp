#include "compiler/source/loop_text.h"

#include <vector>

namespace quartet::compiler {

namespace tok = clang::tok;

std::optional<LoopText> read_loop(const Tokens& tokens, clang::SourceRange range) {
  const std::optional<ItemRange> loop = tokens.find(range), whole = tokens.find_statement(range);
  if (!loop || !whole || tokens.kind(loop->first) != tok::kw_for) return std::nullopt;
  std::vector<std::size_t> semicolons;
  int depth = 0;
  for (std::size_t item = loop->first + 1; item < loop->end; ++item) {
    const tok::TokenKind kind = tokens.kind(item);
    if (kind == tok::semi && depth == 1) semicolons.push_back(item);
    if (kind == tok::l_paren || kind == tok::l_brace) ++depth;
    if ((kind != tok::r_paren && kind != tok::r_brace) || --depth > 0) continue;
    if (semicolons.size() != 2) break;
    return LoopText{*whole, {loop->first, item + 1}, {loop->first + 2, semicolons[0] + 1}};
  }
  return std::nullopt;
}

bool holds_only(const Tokens& tokens, ItemRange outer, ItemRange inner) {
  for (std::size_t item = outer.first; item < outer.end; ++item)
    if (!inner.contains(item) && tokens.kind(item) != (item < inner.first ? tok::l_brace : tok::r_brace))
      return false;
  return outer.contains(inner.first);
}

bool mentions(const Tokens& tokens, ItemRange range, const std::string& name) {
  for (std::size_t item = range.first; item < range.end; ++item)
    if (tokens.kind(item) == tok::identifier && tokens.spelling(item) == name) return true;
  return false;
}

}  // namespace quartet::compiler
