// Which of the unit's functions run a forall, themselves or through functions whose bodies are visible.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "compiler/directives/placement.h"
#include "compiler/summary/summary.h"

namespace quartet::compiler {

// Functions of which the linker may take an untranslated copy.
struct Replaceable {
  std::vector<const clang::FunctionDecl*> to_inline;  // which prevents that
  const clang::FunctionDecl* other = nullptr;         // one that cannot be made to inline
};

class CallGraph {
 public:
  CallGraph(const std::vector<const clang::FunctionDecl*>& functions, const std::vector<Placed>& placed);

  const Placed* forall_at(const clang::Stmt& statement) const;
  // The row loop that a loop of a summary is, or lies in. Null if there is none.
  const Loop* forall_around(const Summary& summary, int loop) const;
  const Placed* hold_at(const clang::Stmt& statement) const;

  bool runs_forall(const clang::FunctionDecl& function) const { return running_.contains(&function); }
  bool runs_forall(const clang::Stmt& statement) const;
  // The functions that a statement calls directly, and that run a forall.
  std::vector<const clang::FunctionDecl*> runners_called_by(const clang::Stmt& statement) const;
  // Among those, and the ones that they call in turn.
  Replaceable replaceable_runners(const clang::Stmt& statement) const;
  // Visits the statements that run foralls and could have code put around them, outermost first. Goes on
  // inside those for which `visit` returns true.
  void descend_to_foralls(const clang::FunctionDecl& function,
                          const std::function<bool(const clang::Stmt&)>& visit) const;

 private:
  std::map<const clang::Stmt*, const Placed*> foralls_, holds_;
  std::set<clang::SourceLocation> forall_loops_;
  std::set<const clang::FunctionDecl*> running_;
};

}  // namespace quartet::compiler
