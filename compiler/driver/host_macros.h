// Makes Clang read the user's files as the host compiler does. While one of them is being read, every macro
// has the host compiler's definition, and `__has_builtin` and its like give the host compiler's answers.
// System headers keep Clang's own, since they choose among each compiler's extensions.
#pragma once

#include <functional>
#include <string>

#include "compiler/driver/host_compiler.h"
#include "compiler/driver/scan.h"

namespace clang {
class CompilerInstance;
}

namespace quartet::driver {

struct HostView {
  const Scan& scan;
  const Dialect& dialect;
  // The value of a query that stands in a file of this folder.
  std::function<std::string(const std::string& query, const std::string& folder)> ask;
};

// Call before parsing. Afterwards the result says whether the two compilers kept in step.
std::function<bool()> adopt_macros(clang::CompilerInstance& clang, const HostView& view);

}  // namespace quartet::driver
