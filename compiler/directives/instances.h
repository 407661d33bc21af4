// Tells the instantiations of a template apart, from inside it.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "compiler/directives/placement.h"

namespace quartet::compiler {

// For each variant, a constant expression that holds in just the instances that need it. Null if two
// instances with different variants look alike.
std::optional<std::map<std::size_t, std::string>> tell_apart(const std::vector<Placed>& instances,
                                                             const std::vector<std::size_t>& variants,
                                                             const Tokens& tokens);

}  // namespace quartet::compiler
