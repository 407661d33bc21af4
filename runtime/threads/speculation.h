// Testing for overlap while computing. Through raw pointers, only a scan of the columns tells whether x meets
// y, and on its own that scan costs a third of a product. So each strip is tested just before its body runs,
// and what later parts overwrite is saved, in case some strip turns out to conflict.
#pragma once

#include "runtime/overlap/hazards.h"
#include "runtime/threads/in_place.h"

namespace quartet::detail {

enum class Speculation : std::uint8_t {
  held,      // no conflict; the loop has run
  finished,  // a conflict; the loop has run, partly on one thread and in order
  undone,    // a conflict; nothing has changed
};

// Whether only walked reads are in doubt, and all that the loop does can be undone. The hazards must be those
// of a parallel run.
bool can_speculate(const Loop& loop, const Hazards& hazards);

// On a conflict, `culprit` names it.
Speculation speculate(const Crew& crew, Cuts cuts, const Hazards& hazards, const InPlaceStrips& strips,
                      Hazard& culprit);

}  // namespace quartet::detail
