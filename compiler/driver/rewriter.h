// Applies a unit's edits to its files, which stay as they are on disk.
//
// A file is rewritten if it has edits or includes a file that is rewritten; a header that is read twice is
// rewritten twice. As the new text lies elsewhere, it names its neighbours by their full paths.
#pragma once

#include <string>

#include "compiler/c/splitter.h"
#include "compiler/driver/scan.h"
#include "compiler/driver/words.h"

namespace quartet::driver {

struct Unit;

struct Copies {
  Words files;  // temporary ones with the originals' names; the source is the first
  Words flags;  // make __FILE__ and debug information name the originals
  // The source includes what -include did, because one of those headers was rewritten.
  bool replaces_forced_includes = false;
  bool has_kernels = false;
  compiler::c::CompanionText companion = {};
};

// Each rewritten file becomes a temporary file. The same source and flags give it the same path again.
Copies rewrite_as_copies(const Unit& unit, const FileNames& names, const Words& flags);

// Rewritten headers are pasted in where they were included. The source's other includes are left alone.
std::string rewrite_as_one_text(const Unit& unit, const FileNames& names);

// The mark that makes the next line this line of this file.
std::string line_mark(unsigned line, const std::string& file);

}  // namespace quartet::driver
