// Ranking as people read them. All texts are safe for a terminal.
#pragma once

#include "compiler/compare/ranking.h"

namespace quartet::compare {

struct Table {
  std::string title;
  std::string subtitle;
  Words header;
  std::vector<Words> rows;  // one for each result, which start with its rank and its name
  Words notes;
  std::string conclusion;
  Words advice;         // lines of C++
  std::string caution;  // empty, or why not to trust it
};

Table tabulate(const Ranking& ranking);

std::string as_text(const Table& table);

// As in "1.25 ms".
std::string duration(double seconds);

// The variant's name, with its threads and ranks if the ranking have several.
std::string full_name(const Variant& variant, const Ranking& ranking);

}  // namespace quartet::compare
