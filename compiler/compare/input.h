// A matrix that the variants are run on.
#pragma once

#include <string>

namespace quartet::compare {

struct Input {
  std::string name;  // empty for a program that is run with no argument
  int rows = 0, columns = 0, entries = 0;
  bool is_complex = false;
  std::string spy_svg;
  std::string argument;  // of the program; empty if it gets none
};

// Throws if it is no matrix. The built-in product gets a file of the arrays, which it reads much faster than
// it could the matrix.
Input load_input(const std::string& name, bool is_built_in);

}  // namespace quartet::compare
