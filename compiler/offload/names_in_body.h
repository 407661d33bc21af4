// What a forall's text takes from the code around it, all of which a kernel must declare anew, and whether it
// uses anything that exists only on the host.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "compiler/model/forall.h"

namespace quartet::compiler {

struct OuterName {
  std::string text;                    // as the loop spells it
  const Variable* variable = nullptr;  // null if the summary never needed it
  bool is_number_constant = false;
  // A local variable is hidden by a namesake. Globals and constants are renamed where their address is used.
  std::set<ItemRange> renamed_uses;
};

struct NamesInBody {
  Refusal obstacle;
  std::vector<OuterName> variables;
  std::set<std::size_t> members;  // the first item of each member that is named without `this`
  std::set<ItemRange> decltypes;  // of outer objects, which a kernel reaches by reference
};

NamesInBody find_names(const Forall& forall);

}  // namespace quartet::compiler
