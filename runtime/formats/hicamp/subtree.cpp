#include "runtime/formats/hicamp/subtree.h"

#include <algorithm>
#include <span>

namespace quartet::formats::hicamp {
namespace {

// The opposite of seal(), but it leaves the reference to `plid` with the caller.
Subtree unseal(Store& store, Plid plid) {
  Subtree subtree{plid};
  if (store.kind(plid) == LineKind::path) subtree = {store.read(plid)[0] & ~kPathFlag, store.read(plid)[1]};
  store.retain(subtree.plid);
  return subtree;
}

// Chains fill their lines from the bottom up, which makes the form canonical.
Subtree lengthen(Store& store, Subtree child, Word step) {
  if (path_bits(child.path) + store.degree_bits() > path_bits(~Path{0})) child = {seal(store, child)};
  return {child.plid, (store.degree() | step) << path_bits(child.path) | path_steps(child.path)};
}

}  // namespace

Subtree join(Store& store, const Children& children, Paths paths) {
  const auto used = std::span(children).first(store.degree());
  const auto is_present = [](Subtree child) { return child.plid != 0; };
  if (paths == Paths::compacted && std::ranges::count_if(used, is_present) == 1) {
    const auto only = std::ranges::find_if(used, is_present);
    return lengthen(store, *only, static_cast<Word>(only - used.begin()));
  }
  Line line{};
  std::ranges::transform(used, line.begin(), [&](Subtree child) { return seal(store, child); });
  return {store.intern(line, LineKind::branch)};
}

Children split(Store& store, Subtree node) {
  Children children;
  if (node.path != kNoPath) {
    const int rest = path_bits(node.path) - store.degree_bits();
    const Path below = Path{1} << rest;
    children[path_steps(node.path) >> rest] = {node.plid, below | node.path % below};
    return children;
  }
  if (store.kind(node.plid) == LineKind::path) {
    children = split(store, unseal(store, node.plid));
  } else {
    for (int k = 0; k < store.degree(); ++k) children[k] = unseal(store, store.read(node.plid)[k]);
  }
  store.release(node.plid);
  return children;
}

Plid seal(Store& store, Subtree subtree) {
  if (subtree.path == kNoPath) return subtree.plid;
  return store.intern({subtree.plid | kPathFlag, subtree.path}, LineKind::path);
}

}  // namespace quartet::formats::hicamp
