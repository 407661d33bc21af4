// A matrix that the variants are run on.
#pragma once

#include <string>

#include "compiler/driver/words.h"

namespace quartet::compare {

struct Subject {
  std::string name;  // empty for a program that is run with no argument
  int rows = 0, columns = 0, entries = 0;
  bool is_complex = false;
  std::string spy_svg;
  driver::Words arguments;  // of the program
};

// Throws if it is no matrix. If `image` is not empty, the arrays are written to that file, which the built-in
// product then reads much faster than it could the matrix.
Subject load_subject(const std::string& name, const std::string& image);

}  // namespace quartet::compare
