// The Shards of the present region, as placements of its Residency. All of this needs a region.
#pragma once

#include <memory>
#include <span>

#include "runtime/ranks/shards.h"

namespace quartet::detail::ranks {

// In the same order on every rank. Valid until something is placed or evicted.
std::span<Shards* const> placed_shards();

// The Shards that hold all of these bytes, which must exist. They are made if need be.
Shards& place(Extent bytes);

// Opens each quartet::Vector that is spread, or with `only` each that overlaps one of those extents.
void open_spread_vectors();
void open_vectors_at(std::span<const Extent> only);

// Unlike an eviction, these make a quartet::Vector whole too.
void make_whole(Extent bytes);
void make_everything_whole();

}  // namespace quartet::detail::ranks
