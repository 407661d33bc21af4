// Standings as people read them. All texts are safe for a terminal.
#pragma once

#include <string>
#include <vector>

#include "compiler/compare/standings.h"

namespace quartet::compare {

struct Table {
  std::string title;
  std::string subtitle;
  driver::Words header;
  std::vector<driver::Words>
      rows;  // one for each standing; the first column is its rank, the second its name
  driver::Words notes;
  std::string verdict;
  driver::Words advice;  // lines of C++
};

Table tabulate(const Standings& standings, bool is_built_in);

std::string as_text(const Table& table);

// As in "1.25 ms".
std::string duration(double seconds);

// The variant's name, with its threads and ranks if the standings have several.
std::string full_name(const Variant& variant, const Standings& standings);

}  // namespace quartet::compare
