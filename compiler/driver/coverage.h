// Saves a second run of the back end's preprocessor where it could find nothing.
#pragma once

#include "compiler/driver/survey.h"

namespace quartet::driver {

struct Unit;

// True if no directive can be left: Clang read all of the user's text, and each directive that the back end
// found lies in text that an edit replaces.
bool edits_cover_directives(const Unit& unit, const Survey& survey);

}  // namespace quartet::driver
