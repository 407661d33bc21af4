#include "compiler/annotate/choice.h"

#include <algorithm>

namespace quartet::annotate {
namespace {

// A loop over the rows of one colour or block has an entry loop's bounds.
bool is_over_rows(const Finding& loop) { return loop.has_work && (!loop.is_entry_loop || loop.is_gather); }

bool gains(const Finding& loop) { return loop.verdict == Verdict::gains && is_over_rows(loop); }

// The outer loop is the better, unless the inner one is a product that can be packed, or a kernel in a
// function of its own, which other callers need too.
bool gives_way(const Finding& outer, const std::map<Place, Finding>& loops) {
  return std::ranges::any_of(outer.inner, [&](const Place& place) {
    const auto found = loops.find(place);
    if (found == loops.end()) return false;
    const Finding& inner = found->second;
    const bool is_better = inner.is_gather || (outer.called.contains(place) && !outer.has_entry_loop);
    return inner.verdict == Verdict::has_directive || (gains(inner) && is_better && !outer.is_product);
  });
}

}  // namespace

Choice choose(const std::map<Place, Finding>& loops) {
  Choice choice;
  std::set<Place> covered, served;
  for (const auto& [place, loop] : loops) {
    if (gains(loop) && !gives_way(loop, loops)) choice.foralls.insert(place);
    if (!choice.foralls.contains(place) && loop.verdict != Verdict::has_directive) continue;
    served.insert(place);
    covered.insert(loop.inner.begin(), loop.inner.end());
  }
  std::erase_if(choice.foralls, [&](const Place& place) { return covered.contains(place); });

  const auto is_served = [&](const Place& place) { return served.contains(place); };
  for (const auto& [place, loop] : loops)
    if ((loop.verdict == Verdict::as_written || loop.verdict == Verdict::forbidden) && is_over_rows(loop) &&
        !covered.contains(place) && (loop.has_entry_loop || std::ranges::none_of(loop.inner, is_served)))
      choice.near_misses.insert(place);
  return choice;
}

}  // namespace quartet::annotate
