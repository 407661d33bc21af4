#include "compiler/holds/insertions.h"

#include "clang/AST/Decl.h"
#include "clang/AST/Stmt.h"
#include "compiler/holds/written_extents.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {

void Insertions::search(const clang::FunctionDecl& function) {
  instances_[function.getBody()->getBeginLoc()].insert(&function);
}

void Insertions::add(const clang::FunctionDecl& function, const Insertion& insertion) {
  const auto [known, is_new] = wanted_[{insertion.items, insertion.kind}].try_emplace(&function, insertion);
  for (const std::string& extent : insertion.written)
    if (!is_new && !llvm::is_contained(known->second.written, extent))
      known->second.written.push_back(extent);
}

void Insertions::apply() {
  for (const auto& [place, by_function] : wanted_) {
    Insertion insertion = by_function.begin()->second;
    const bool all_agree =
        by_function.size() == instances_[by_function.begin()->first->getBody()->getBeginLoc()].size() &&
        std::ranges::all_of(by_function, [&](const auto& other) { return other.second == insertion; });
    if (!all_agree && insertion.kind == Insertion::Kind::hold) continue;
    if (!all_agree) insertion.written = {kAnywhere};
    apply(insertion);
  }
}

void Insertions::apply(const Insertion& insertion) {
  const Tokens& tokens = unit_.tokens;
  std::size_t first_token = insertion.items.first;
  while (tokens.is_pragma(first_token)) ++first_token;
  const clang::SourceLocation where = tokens.location(first_token);
  const std::string mark = "/* Quartet */ ", change = call("quartet::Change", insertion.written);
  const std::string announce = call("static_cast<void>", {change}), name = unit_.names.at("change", where);
  Edits& edits = unit_.edits;
  switch (insertion.kind) {
    case Insertion::Kind::hold: {
      const std::string hold = unit_.names.at("hold", where);
      Writer out(unit_.names.indentation(insertion.items.first));
      out.open("{  // Quartet: this loop leaves the matrix alone");
      out.line("quartet::Hold " + call(hold, insertion.arguments) + ";");
      if (!insertion.written.empty()) out.line(call(hold + ".unless_written", insertion.written) + ";");
      edits.wrap(insertion.items, out.text(), " }");
      return unit_.diagnostics.remark(where, insertion.remark);
    }
    case Insertion::Kind::around_statement:
      edits.wrap(insertion.items,
                 "{ " + mark + "const quartet::Change " + call(name, insertion.written) + "; ", " }");
      break;
    case Insertion::Kind::around_expression:
      edits.wrap(insertion.items, "(" + mark + announce + ", ", ")");
      break;
    case Insertion::Kind::beside_declaration:
      edits.wrap(insertion.items, mark + announce + "; ", " " + mark + announce + ";");
      break;
    case Insertion::Kind::at_end_of_scope: {
      const std::string guard = unit_.names("end_of_life_" + std::to_string(insertion.items.first));
      edits.wrap(insertion.items, "",
                 " " + mark + "const quartet::AtExit " + guard + "([&] { " + announce + "; });");
      break;
    }
  }
  const bool is_life = insertion.kind == Insertion::Kind::at_end_of_scope;
  const std::string what = insertion.written[0] == kAnywhere ? "any matrix" : join(insertion.written);
  unit_.diagnostics.remark(where, std::string("inserted 'changed' ") +
                                      (is_life ? "at the end of this scope" : "for this write") + ": " +
                                      what);
}

}  // namespace quartet::compiler
