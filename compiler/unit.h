// What every step needs of the translation unit.
#pragma once

#include "compiler/directives/options.h"
#include "compiler/emit/names.h"
#include "compiler/source/diagnostics.h"
#include "compiler/source/edits.h"

namespace quartet::compiler {

struct Directive;

struct Unit {
  const Options& options;
  const Tokens& tokens;
  Diagnostics diagnostics;
  Names names;
  Edits edits;                  // of the files themselves
  Edits copy_edits;             // that every copy of the user's text starts from
  bool targets_device = false;  // some of its foralls may run on a device, by the option or by a clause
  std::set<const Directive*> grouped = {};  // the foralls that may fuse with another
  bool has_device_hold = false;
  bool has_kernels = false;  // some forall was given one for the device
};

}  // namespace quartet::compiler
