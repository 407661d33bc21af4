// The decision: all that is to be done to a unit, as plain data.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "compiler/decision/loop.h"
#include "compiler/fusion/groups.h"
#include "compiler/regions/regions.h"

namespace quartet::compiler {

struct HoldDecision {
  const Placed* hold = nullptr;
  Term runs = nullptr;  // of the loop that it is on, if that is settled before it starts
  std::shared_ptr<const Terms> terms = {};
};

// One for each instantiation of a forall.
using LoopDecisions = std::vector<LoopDecision>;

struct Decision {
  // In the order of the source.
  std::map<const Directive*, LoopDecisions> foralls;
  std::map<const Directive*, std::vector<HoldDecision>> holds;
  Fusion fusion;
  Regions regions;
  // The functions that must be inlined, by their first items, and whether they are declared `inline`.
  std::map<std::size_t, bool> inlined;

  bool has_kernels() const;
};

// The instantiations of a template have one text, and only its writer knows whether that can serve them all.
Decision decide(const Unit& unit, const Foralls& foralls,
                const std::function<bool(const LoopDecisions&)>& can_share_text);

}  // namespace quartet::compiler
