// Writes the code around a forall, once it is decided how the loop runs.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/offload/offload.h"

namespace quartet::compiler {

// For one instantiation.
struct Decision {
  const Placed& forall;
  LoopSource source;
  const LoopModel& model;
  const std::optional<MeshStrategy>& mesh;
  const std::optional<Offload>& offload;
  std::string format;  // empty for `auto`
  std::string reason;  // for the report
};

// What goes around the user's loop, which stays where it is for the runs that need it.
struct Frame {
  std::string open, close;
  bool operator==(const Frame&) const = default;
};

Frame write_frame(const Decision& decision, const Unit& unit);

// Instantiations that need different code each get a branch of an `if constexpr`. Null if they cannot be told
// apart.
std::optional<Frame> merge_frames(const std::vector<Frame>& frames, std::span<const Placed> instances,
                                  const Unit& unit);

}  // namespace quartet::compiler
