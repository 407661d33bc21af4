// Makes Clang read the user's files as the back end does. While one of them is being read, every macro has
// the back end's definition, and `__has_builtin` and its like give the back end's answers. System headers
// keep Clang's own, since they choose among each compiler's extensions.
#pragma once

#include <functional>
#include <string>

#include "compiler/driver/backend.h"
#include "compiler/driver/survey.h"

namespace clang {
class CompilerInstance;
}

namespace quartet::driver {

struct BackendView {
  const Survey& survey;
  const Dialect& dialect;
  // The value of a query that stands in a file of this folder.
  std::function<std::string(const std::string& query, const std::string& folder)> ask;
};

// Call before parsing. Afterwards the result says whether the two compilers kept in step.
std::function<bool()> adopt_macros(clang::CompilerInstance& clang, const BackendView& view);

}  // namespace quartet::driver
