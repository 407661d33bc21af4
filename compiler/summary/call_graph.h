// Which of the unit's functions run a forall, themselves or through functions whose bodies are visible.
#pragma once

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
  CallGraph() = default;
  CallGraph(const std::vector<const clang::FunctionDecl*>& functions, const std::vector<Placed>& placed);

  const Placed* forall_at(const clang::Stmt& statement) const { return foralls_.lookup(&statement); }
  // The row loop that a loop of a summary is, or lies in. Null if there is none.
  const Loop* forall_around(const Summary& summary, int loop) const;
  const Placed* hold_at(const clang::Stmt& statement) const { return holds_.lookup(&statement); }

  bool runs_forall(const clang::FunctionDecl& function) const { return running_.contains(&function); }
  bool runs_forall(const clang::Stmt& statement) const;
  // The functions that run a forall, and that a statement calls directly or through others.
  std::vector<const clang::FunctionDecl*> runners_under(const clang::Stmt& statement) const;
  Replaceable replaceable_runners(const clang::Stmt& statement) const;

 private:
  llvm::DenseMap<const clang::Stmt*, const Placed*> foralls_, holds_;
  std::set<clang::SourceLocation> forall_loops_;
  std::set<const clang::FunctionDecl*> running_;
};

}  // namespace quartet::compiler
