#include "compiler/c/companion.h"

#include "compiler/source/syntax.h"
#include "compiler/source/writer.h"

namespace quartet::compiler::c {

using clang::FunctionDecl;

const Conversion& Companion::definition(const FunctionDecl& function) {
  const auto [known, is_new] = definitions_.try_emplace(&function);
  if (is_new) {
    known->second = Converter(source_).definition(function);
    if (!known->second.refusal) known->second.refusal = Converter(source_).entry_to(function).refusal;
  }
  return known->second;
}

std::vector<const FunctionDecl*> Companion::hidden_callees(const clang::Stmt& code) {
  llvm::SetVector<const FunctionDecl*> called;
  const auto add_callee = [&](const clang::Stmt& node) {
    if (const FunctionDecl* callee = callee_of(node); callee && callee->getBody()) called.insert(callee);
  };
  for_each_node(code, add_callee);
  std::vector<const FunctionDecl*> hidden;
  for (std::size_t next = 0; next < called.size(); ++next) {
    for_each_node(*called[next]->getBody(), add_callee);
    if (definition(*called[next]).refusal) hidden.push_back(called[next]);
  }
  return hidden;
}

Refusal Companion::obstacle(const Placed& forall) {
  if (const auto hidden = hidden_callees(*forall.statement); !hidden.empty())
    return definition(*hidden.front()).refusal;
  if (!definition(*forall.function).refusal) return {};
  return Converter(source_).entry_to(*forall.function, forall.statement, forall.items).refusal;
}

bool Companion::defines(const FunctionDecl& function) const {
  return has(functions_, function.getDefinition());
}

void Companion::add_definition(const FunctionDecl& function) {
  if (defines(function)) return;
  functions_.push_back(&function);
  for (const FunctionDecl* callee : definition(function).inlined) add_callee(*callee->getDefinition());
}

void Companion::add_entry(Conversion entry) {
  for (const FunctionDecl* callee : entry.inlined) add_callee(*callee->getDefinition());
  entries_.push_back(std::move(entry));
}

void Companion::add_callee(const FunctionDecl& callee) {
  if (defines(callee) || definition(callee).refusal) return;
  add_definition(callee);
  // All of it may run in a loop.
  for (const auto& [further, signature] : definition(callee).callees)
    if (is_worth_copying(*further)) add_callee(*further->getDefinition());
}

std::vector<const Conversion*> Companion::parts() const {
  std::vector<const Conversion*> all;
  for (const FunctionDecl* function : functions_) all.push_back(&definitions_.at(function));
  for (const Conversion& entry : entries_) all.push_back(&entry);
  return all;
}

std::string Companion::text() const {
  if (entries_.empty()) return "";
  const Identifiers& names = source_.identifiers;
  std::vector<std::string> declarations, prototypes;
  std::string head, code;
  for (const Conversion* part : parts()) {
    if (part->has_complex) head = "#include <complex>\n";
    for (const std::string& declaration : part->declarations) add_once(declarations, declaration);
    for (const auto& [callee, signature] : part->callees)
      add_once(prototypes, defines(*callee) ? "static " + signature + ";"
                                            : placed(*callee->getMostRecentDecl(),
                                                     signature + linked_to(*callee, names) + ";"));
    code += part->text + "\n";
  }
  for (const std::string& name : names.given()) head += "#undef " + name + "\n";
  return head + "namespace " + names.space() + " {\n" + join(declarations, "\n") + "\n" +
         join(prototypes, "\n") + "\n" + code + "}\n";
}

std::string Companion::aliases() const {
  llvm::SetVector<const clang::NamedDecl*> exported;
  for (const Conversion* part : parts()) {
    exported.set_union(part->exported);
    for (const auto& [callee, signature] : part->callees)
      if (!callee->isExternallyVisible() && !defines(*callee)) exported.insert(callee);
  }
  if (exported.empty()) return "";
  // A device has none of these variables.
  std::string text = "\n#ifndef _QUARTET_DEVICE_PASS\n";
  for (const char* warning :
       {"pragmas", "unknown-warning-option", "missing-attributes", "deprecated-declarations"})
    text += std::string("#pragma GCC diagnostic ignored \"-W") + warning + "\"\n";
  for (const clang::NamedDecl* original : exported) {
    const std::string name = original->getName().str();
    text += "#undef " + name + "\nextern __typeof__(" + name + ") " + source_.identifiers.symbol(*original) +
            " __attribute__((__alias__(" + string_literal(label_of(*original)) +
            "), __visibility__(\"hidden\")));\n";
  }
  return text + "#endif\n";
}

}  // namespace quartet::compiler::c
