// What a forall's text takes from the code around it, all of which a kernel must declare anew, and whether it
// uses anything that exists only on the host.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/directives/placement.h"
#include "compiler/model/device_inputs.h"

namespace quartet::compiler {

struct OuterName {
  std::string text;                    // as the loop spells it
  const Variable* variable = nullptr;  // null if the summary never needed it
  bool is_number_constant = false;
  // A local variable is hidden by a namesake. Globals and constants are renamed where their address is used.
  std::set<ItemRange> renamed_uses;
};

struct NamesInBody {
  std::optional<HostOnly> obstacle;
  std::vector<OuterName> variables;
  std::set<std::size_t> members;  // the first item of each member that is named without `this`
  std::set<ItemRange> decltypes;  // of outer objects, which a kernel reaches by reference
};

NamesInBody find_names(const clang::Stmt& loop, ItemRange items, const Summary& summary,
                       const Tokens& tokens);

}  // namespace quartet::compiler
