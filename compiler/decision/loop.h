// How one instantiation of a forall runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/model/mesh_strategy.h"
#include "compiler/offload/offload.h"

namespace quartet::compiler {

struct LoopDecision {
  const Forall* forall = nullptr;
  LoopDescription model;
  std::optional<MeshStrategy> mesh = {};
  std::optional<Offload> offload = {};
  std::string format = {};  // empty for `auto`

  // What was asked for, and cannot be had. For a clause that is an error.
  Refusal no_device = {}, no_format = {};
  Unserved option = {}, clause = {};

  // Those that nothing vouches for. They are errors too.
  std::vector<Obstacle> obstacles() const;
};

// Unless it has an `offload`, only its `no_device` counts.
LoopDecision try_device(const Forall& forall, device::Request request);
LoopDecision run_on_host(const Forall& forall, bool may_fuse, Refusal no_device);
LoopDecision run_as_written(const Forall& forall, Refusal why, Refusal no_device);

}  // namespace quartet::compiler
