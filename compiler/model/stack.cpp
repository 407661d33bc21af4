// The stack that a row's variables take, with those of the functions that it calls.
#include <algorithm>

#include "compiler/model/steps.h"

namespace quartet::compiler {
namespace {

// The runtime gives every thread room for this much.
constexpr std::int64_t kOrdinaryBytes = 16 << 10;

}  // namespace

std::string measure_stack(Analysis& analysis) {
  LoopModel& model = analysis.model;
  std::int64_t bytes = 0;
  for (const Variable& variable : analysis.terms.variables()) {
    if (!variable.is_local && std::ranges::count(model.privates, &variable, &Private::variable) == 0)
      continue;
    bytes += variable.type->bytes;
    model.has_variable_arrays |= variable.type->kind == Type::Kind::array && variable.type->bytes == 0;
  }
  if (bytes > kOrdinaryBytes) model.stack_bytes = bytes;
  return {};
}

}  // namespace quartet::compiler
