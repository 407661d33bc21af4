#include "compiler/insertions.h"

#include "clang/AST/Decl.h"
#include "clang/AST/Stmt.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {
namespace {

constexpr const char* kMark = "/* Quartet */ ";

std::string calls_of(const std::string& method, const std::vector<std::string>& extents) {
  std::string text;
  for (const std::string& extent : extents) text += call("." + method, {extent});
  return text;
}

}  // namespace

void Insertions::search(const clang::FunctionDecl& function) {
  instances_[function.getBody()->getBeginLoc()].insert(&function);
}

void Insertions::add(const clang::FunctionDecl& function, const Insertion& insertion) {
  const auto [known, is_new] = wanted_[{insertion.items, insertion.kind}].try_emplace(&function, insertion);
  if (is_new) return;
  for (const auto list : {&Insertion::written, &Insertion::read})
    for (const std::string& extent : insertion.*list)
      if (!llvm::is_contained(known->second.*list, extent)) (known->second.*list).push_back(extent);
}

void Insertions::force_inline(const std::vector<const clang::FunctionDecl*>& functions) {
  for (const clang::FunctionDecl* function : functions) {
    const std::size_t item = unit_.tokens.find(function->getInnerLocStart()).value();
    to_inline_.emplace(ItemRange{item, item + 1}, function);
  }
}

void Insertions::apply() {
  for (const auto& [place, by_function] : wanted_) {
    Insertion insertion = by_function.begin()->second;
    const bool all_agree =
        by_function.size() == instances_[by_function.begin()->first->getBody()->getBeginLoc()].size() &&
        std::ranges::all_of(by_function, [&](const auto& other) { return other.second == insertion; });
    const bool is_optional =
        insertion.kind == Insertion::Kind::region || insertion.kind == Insertion::Kind::postponed;
    if (!all_agree && is_optional) continue;
    if (!all_agree)
      insertion = {
          .kind = insertion.kind, .items = insertion.items, .written = {kAnywhere}, .freed = {kAnywhere}};
    apply(insertion);
  }
  for (const auto& [start, function] : to_inline_)
    unit_.edits.wrap(start,
                     std::string(kMark) + "__attribute__((always_inline)) " +
                         (function->isInlineSpecified() ? "" : "inline "),
                     "");
}

void Insertions::apply(const Insertion& insertion) {
  const Tokens& tokens = unit_.tokens;
  std::size_t first_token = insertion.items.first;
  while (tokens.is_pragma(first_token)) ++first_token;
  const clang::SourceLocation where = tokens.location(first_token);
  Edits& edits = unit_.edits;
  switch (insertion.kind) {
    case Insertion::Kind::region: {
      Writer out(unit_.names.indentation(insertion.items.first));
      out.open("{  // Quartet: every use of a vector in this loop is visible");
      out.line("const quartet::Resident " + unit_.names.at("region", where) + ";");
      edits.wrap(insertion.items, out.text(), " }");
      return unit_.diagnostics.remark(where, "vectors stay where the foralls leave them during this loop");
    }
    case Insertion::Kind::on_host_in_statement:
    case Insertion::Kind::on_host_in_expression:
    case Insertion::Kind::on_host_in_declaration:
      return apply_on_host(insertion, where);
    case Insertion::Kind::postponed: {
      Writer out(unit_.names.indentation(insertion.items.first));
      out.line("const quartet::Postponed " + unit_.names("postponed_" + std::to_string(++postponed_)) +
               "([&] {  // Quartet: waits for the next forall, to share its pass");
      edits.wrap(insertion.items, out.text(), " });");
      return unit_.diagnostics.remark(where, insertion.remark);
    }
  }
}

void Insertions::apply_on_host(const Insertion& insertion, clang::SourceLocation where) {
  const std::string name = unit_.names("on_host_" + std::to_string(insertion.items.first));
  const std::string fetch = calls_of("reads", insertion.read) + calls_of("writes", insertion.written);
  const std::string begin =
      kMark + ("quartet::OnHost " + name + "; ") + (fetch.empty() ? "" : name + fetch + "; ");
  if (insertion.kind == Insertion::Kind::on_host_in_statement) {
    unit_.edits.wrap(insertion.items, "{ " + begin, " }");
  } else if (insertion.kind == Insertion::Kind::on_host_in_expression) {
    unit_.edits.wrap(insertion.items,
                     std::string("(") + kMark + "static_cast<void>(quartet::OnHost()" + fetch + "), ", ")");
  } else {
    // The guard is older than the variables, so it outlives their destructors.
    const std::string again = " const quartet::AtExit " + name + "_again([&] { " + name +
                              calls_of("writes", insertion.freed) + "; });";
    unit_.edits.wrap(insertion.items, begin,
                     " " + (kMark + name) + ".release();" + (insertion.freed.empty() ? "" : again));
  }
  std::vector<std::string> all = insertion.read;
  llvm::append_range(all, insertion.written);
  llvm::append_range(all, insertion.freed);
  unit_.diagnostics.remark(
      where, "brings to the host: " + (llvm::is_contained(all, kAnywhere) ? "every vector" : join(all)));
}

}  // namespace quartet::compiler
