// Which sources a command reads, with which flags, and which files it may change.
#pragma once

#include <optional>

#include "compiler/annotate/findings.h"
#include "compiler/driver/source_command.h"

namespace quartet::annotate {

struct Project {
  driver::Words files;
  std::optional<driver::Build> build;  // all its sources are read, unless one is among the files
  driver::Words flags;
  driver::HostCompiler cxx, cc;
};

// Of the loops in the files, and in the headers under the current folder or the one that holds all the files.
Findings survey_project(const Project& project);

// As a message names a file.
std::string shown(const std::string& path);

}  // namespace quartet::annotate
