// Regions: which array an address lies in, whatever its indices.
#pragma once

#include <string>
#include <vector>

#include "compiler/summary/term.h"

namespace quartet::compiler {

// `p[i].x` and `p[j].x` are one region, rooted at `p`; `p[i].y` is another.
struct Region {
  Term root = nullptr;
  std::vector<const Field*> path;  // null for a step into an array
  bool is_indexed = false;
  bool has_variable_index = false;

  explicit Region(Term address);

  Variable* variable() const { return root->op == Op::address ? root->variable : nullptr; }
  bool is_local() const;
  bool overlaps(const Region& other) const;
  bool operator==(const Region& other) const { return root == other.root && path == other.path; }
};

// A cell is a location whose value the summary follows from statement to statement: a scalar inside a
// variable. Everything else is memory.
bool is_cell(Term address);

// The pointer that an address is indexed from: `x` for `&x[i]`, and `a.edges.data()` for
// `&a.edges[j].weight`. It is the root, unless a member array lies between.
Term array_base(Term address);

bool types_may_alias(const Type* a, const Type* b);
// False if C++ promises that the two addresses differ.
bool may_overlap(Term a, Term b, bool strict_aliasing);

// How a remark names the variable or array at an address, without and with quotes.
std::string name_of(Term address);
std::string quoted(Term address);

}  // namespace quartet::compiler
