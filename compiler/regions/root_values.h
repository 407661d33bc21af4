// Which variables, members and results may differ between ranks, because they are made from
// quartet::is_root() or are set where only some ranks come.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "compiler/summary/call_graph.h"

namespace quartet::compiler {

// Whether it is quartet::is_root().
bool is_root_test(const clang::FunctionDecl& function);

// Values are followed by name, in any order, through assignments, arguments and results. One that is missed
// gives no wrong result: the ranks stop when they fetch different things.
class RootValues {
 public:
  RootValues(const std::vector<const clang::FunctionDecl*>& functions, const CallGraph& calls);

  bool affect(const clang::Stmt& expression) const;
  bool affect(Term term) const;

 private:
  std::set<const void*> declarations_;
  std::set<std::string> members_;  // terms know them only by name
};

}  // namespace quartet::compiler
