#pragma once

#include <string>

#include "runtime/matrix/window.h"

namespace quartet::matrix {

// As load_matrix(), but it throws an Error, whose text is the whole message.
void load(const std::string& spec, const Team& team, const Destination& into);

}  // namespace quartet::matrix
