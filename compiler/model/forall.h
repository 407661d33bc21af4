// One instantiation of a forall, with its summary and its loop model. Each is built once, here.
#pragma once

#include <map>
#include <memory>

#include "compiler/directives/forall_syntax.h"
#include "compiler/model/loop_model.h"
#include "compiler/summary/unit.h"

namespace quartet::compiler {

class Forall {
 public:
  Forall(const Placed& placed, const Unit& unit, bool places_captures = false);

  // What the runtime must be told to run the loop in this way.
  const LoopDescription& description(const Purpose& purpose) const;
  // A kernel finds a lambda's captures where Clang lays them, while the host's code takes them for the
  // variables that they stand for. So a loop that uses a lambda is another loop to a device.
  const Forall& on_device() const;

  const Placed& placed;
  const Directive& directive = *placed.directive;
  const Unit& unit;
  const Tokens& tokens = unit.tokens;
  const ForallSyntax syntax;
  const Summary summary;
  const LoopModel model;

 private:
  mutable std::map<Purpose, const LoopDescription> descriptions_;
  mutable std::unique_ptr<const Forall> on_device_;
};

using Foralls = std::map<const Placed*, const Forall>;

Foralls model_foralls(const Unit& unit);

}  // namespace quartet::compiler
