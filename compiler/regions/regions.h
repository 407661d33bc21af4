// Regions: the loops during which vectors may stay spread over ranks, or on a device.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "compiler/regions/host_needs.h"

namespace quartet::compiler {

// A part of a region that must first bring to the host what it uses.
struct Fetch {
  enum class Kind : std::uint8_t { statement, expression, declaration };

  ItemRange items;
  Kind kind = Kind::statement;
  auto operator<=>(const Fetch&) const = default;
};

struct Regions {
  std::set<ItemRange> loops;
  std::map<Fetch, std::vector<HostNeeds>> fetches;  // for each instantiation
  std::vector<const clang::FunctionDecl*> to_inline;
};

// Makes a region of each outermost loop that runs foralls.
Regions find_regions(const Unit& unit, const Foralls& foralls, bool for_device);

}  // namespace quartet::compiler
