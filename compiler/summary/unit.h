// The translation unit as every stage sees it: its directives, and the functions around them.
#pragma once

#include <vector>

#include "compiler/directives/options.h"
#include "compiler/summary/call_graph.h"

namespace clang {
class ASTContext;
}

namespace quartet::compiler {

struct Unit {
  // Gives an error for each directive that is malformed or misplaced, and leaves it out.
  Unit(const clang::ASTContext& ast, const Tokens& tokens, const std::vector<RecordedDirective>& recorded,
       const Options& options, Diagnostics& diagnostics);
  Unit(const Unit&) = delete;

  // Whether an option or a directive names the device.
  bool has_device() const;
  // Then printing may run the user's code.
  bool has_own_stream_buffer() const;
  // How many functions share this one's text: more than one if it is an instantiation of a template.
  std::size_t count_instances(const clang::FunctionDecl& function) const;
  // With its directive, if it is a forall. Null if the statement has no text of its own.
  std::optional<ItemRange> items_of(const clang::Stmt& statement) const;

  const Options& options;
  const Tokens& tokens;
  std::vector<Directive> directives;
  std::vector<const clang::FunctionDecl*> functions;  // those that can run, so no template but its instances
  std::vector<Placed> placed;
  CallGraph calls;
};

}  // namespace quartet::compiler
