#include "compiler/summary/unit.h"

#include "clang/AST/DeclCXX.h"
#include "clang/AST/Stmt.h"
#include "clang/Basic/SourceManager.h"
#include "compiler/source/syntax.h"

namespace quartet::compiler {
namespace {

bool overrides_stream_buffer(const clang::FunctionDecl* function) {
  const auto* method = clang::dyn_cast<clang::CXXMethodDecl>(function);
  return method && llvm::any_of(method->overridden_methods(), [](const clang::CXXMethodDecl* inherited) {
           return inherited->getParent()->getName() == "basic_streambuf" ||
                  overrides_stream_buffer(inherited);
         });
}

}  // namespace

Unit::Unit(const clang::ASTContext& ast, const Tokens& tokens, const std::vector<RecordedDirective>& recorded,
           const Options& options, Diagnostics& diagnostics)
    : options(options), tokens(tokens) {
  for (const RecordedDirective& each : recorded) {
    std::variant<Directive, SyntaxError> parsed = parse_directive(each);
    if (const auto* error = std::get_if<SyntaxError>(&parsed))
      diagnostics.error(error->location, error->text);
    else
      directives.push_back(std::get<Directive>(std::move(parsed)));
  }
  functions = defined_functions(ast, llvm::any_of(directives, [&](const Directive& each) {
                                  return tokens.sources().isInSystemHeader(each.location);
                                }));
  placed = place_directives(directives, functions, tokens, diagnostics);
  std::erase_if(functions, [](const clang::FunctionDecl* function) {
    return function->isDependentContext() || function->isDefaulted();
  });
  calls = CallGraph(functions, placed);
}

bool Unit::has_device() const {
  return options.offload || has(directives, Target::device, &Directive::target);
}

bool Unit::has_own_stream_buffer() const { return llvm::any_of(functions, overrides_stream_buffer); }

std::size_t Unit::count_instances(const clang::FunctionDecl& function) const {
  return llvm::count_if(functions, [&](const clang::FunctionDecl* other) {
    return other->getBody()->getBeginLoc() == function.getBody()->getBeginLoc();
  });
}

std::optional<ItemRange> Unit::items_of(const clang::Stmt& statement) const {
  const Placed* forall = calls.forall_at(statement);
  return forall ? forall->items : tokens.find_statement(full_range(statement));
}

}  // namespace quartet::compiler
