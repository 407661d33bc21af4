// What is known of a project's loops, over all its sources and all instantiations. It outlives their trees.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace quartet::annotate {

// Where a loop is written, or the macro that makes it.
struct Place {
  std::string file;  // its real path
  unsigned offset = 0;
  unsigned token = 0;  // of the macro's expansion
  unsigned line = 0, column = 0;

  auto operator<=>(const Place&) const = default;
};

// One text serves every instantiation and every source, so of a loop's verdicts the last in this list counts.
enum class Verdict : std::uint8_t {
  unused,      // it is in a template that nothing instantiates
  no_work,     // it is no loop over a matrix or a vector
  as_written,  // it would gain nothing
  gains,
  forbidden,  // a directive would be an error, or would do harm
  has_directive,
};

struct Finding {
  Verdict verdict = Verdict::unused;
  std::string text;  // what it would become, or why not
  std::string note;  // on the expression that is to blame
  Place note_at;

  // These hold if they do in any instantiation.
  bool has_work = false;
  bool has_entry_loop = false;
  bool is_entry_loop = false;
  bool is_product = false;
  bool is_gather = false;  // a product whose rows each sum their own entries
  std::set<Place> inner;   // the loops that it runs,
  std::set<Place> called;  // and those of them that are in other functions
};

struct Findings {
  std::map<Place, Finding> loops;
  std::map<std::string, std::string> texts;  // of the files with loops, as they were parsed
  std::set<std::string> included;
  std::set<std::string> left_out;  // files with loops that are not the project's
};

}  // namespace quartet::annotate
