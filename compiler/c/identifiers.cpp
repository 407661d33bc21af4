#include "compiler/c/identifiers.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/source/syntax.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace quartet::compiler::c {
namespace {

clang::LangOptions cxx_language() {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus20 = true;
  language.Bool = language.WChar = language.Char8 = language.CXXOperatorNames = language.GNUKeywords = true;
  return language;
}

// One source may be compiled twice with different macros, and both objects linked.
std::string hash_of(const Tokens& tokens) {
  const clang::SourceManager& sources = tokens.sources();
  std::string text = mapped_path(sources.getBufferName(sources.getLocForStartOfFile(sources.getMainFileID())),
                                 tokens.language());
  for (std::size_t item = 0; item < tokens.size(); ++item) text += tokens.spelling(item);
  return llvm::utohexstr(llvm::xxh3_64bits(text), true);
}

}  // namespace

Identifiers::Identifiers(const clang::ASTContext& ast, const Tokens& tokens)
    : used_(ast.Idents), keywords_(cxx_language()), hash_(hash_of(tokens)) {}

std::string Identifiers::of(const clang::NamedDecl& declaration) {
  const std::string name = declaration.getName().str();
  if (name.empty()) return name;
  if (keywords_.find(name) != keywords_.end() || name == "std" || name == "quartet" || name == "defined")
    return fresh(name);
  if (!name.starts_with('_')) given_.insert(name);
  return name;
}

const std::string& Identifiers::tag(const clang::RecordDecl& record) {
  const auto [known, is_new] = tags_.try_emplace(record.getCanonicalDecl());
  if (!is_new) return known->second;
  const clang::NamedDecl* named = record.getTypedefNameForAnonDecl();
  if (record.getIdentifier()) named = &record;
  const std::string stem = named ? named->getName().str() : "unnamed";
  // The analysis knows a stream by this name.
  known->second = stem == "_IO_FILE" ? stem : fresh(stem + "_");
  for (int count = 2; !taken_tags_.insert(known->second).second; ++count)
    known->second = fresh(stem + "_" + std::to_string(count));
  return known->second;
}

std::string Identifiers::fresh(std::string name) const {
  while (used_.find(name) != used_.end()) name += '_';
  return name;
}

std::string Identifiers::space() const { return kCompanionNamespace + hash_; }

std::string Identifiers::symbol(const clang::NamedDecl& declaration) const {
  return declaration.isExternallyVisible() ? label_of(declaration)
                                           : unique("static_" + declaration.getName().str());
}

std::string label_of(const clang::NamedDecl& declaration) {
  const auto* label = declaration.getMostRecentDecl()->getAttr<clang::AsmLabelAttr>();
  return (label ? label->getLabel() : declaration.getName()).str();
}

}  // namespace quartet::compiler::c
