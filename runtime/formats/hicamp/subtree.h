// Path compaction: taking a node of a tree apart, and putting one together in its one canonical form.
#pragma once

#include "runtime/formats/hicamp/store.h"

namespace quartet::formats::hicamp {

inline constexpr Path kNoPath = 1;

// A chain of nodes with one child each, which are in no line yet, and a reference to the line at its end.
struct Subtree {
  Plid plid = 0;
  Path path = kNoPath;
};
using Children = std::array<Subtree, kMaxDegree>;

// Dense lists have few chains, and can be read faster without looking for them.
enum class Paths : std::uint8_t { compacted, plain };

// Each of these takes over the references that it is given, and returns new ones.
Subtree join(Store& store, const Children& children, Paths paths);
Children split(Store& store, Subtree node);
Plid seal(Store& store, Subtree subtree);

}  // namespace quartet::formats::hicamp
