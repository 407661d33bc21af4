// Access paths: which array an address lies in, whatever its indices.
#pragma once

#include <string>
#include <vector>

#include "compiler/summary/summary.h"

namespace quartet::compiler {

// `p[i].x` and `p[j].x` are one access path, rooted at `p`; `p[i].y` is another.
struct AccessPath {
  Term root = nullptr;
  std::vector<const Field*> fields;  // null for a step into an array
  bool is_indexed = false;
  bool has_variable_index = false;

  explicit AccessPath(Term address);

  Variable* variable() const { return root->op == Op::address ? root->variable : nullptr; }
  bool is_local() const;
  bool overlaps(const AccessPath& other) const;
  bool operator==(const AccessPath& other) const { return root == other.root && fields == other.fields; }
};

// A cell is a location whose value the summary follows from statement to statement: a scalar inside a
// variable. Everything else is memory.
bool is_cell(Term address);

// The pointer that an address is indexed from: `x` for `&x[i]`, and `a.edges.data()` for
// `&a.edges[j].weight`. It is the root, unless a member array lies between.
Term array_base(Term address);

// The outermost array around an address, as a pointer into one row of a grid may run on into the next. Null
// if there is none, or it is a struct's open end.
Term array_around(Term address);

bool types_may_alias(const Type* a, const Type* b);
// Whether it could be an element of an array of numbers, or part of a struct that is laid over some.
bool may_lie_in_numbers(const AccessPath& path);
// Whether it reads a number that could be in some vector.
bool may_be_element(const Access& read);

// False if C++ promises that the two touch different bytes.
bool may_overlap(const Access& a, const Access& b, bool strict_aliasing);
// Whether only their types keep two arrays' elements apart. Programs break that promise, and compilers mostly
// let them.
bool may_be_punned(const Access& a, const Access& b);

// How a remark names the variable or array at an address, without and with quotes.
std::string name_of(Term address);
std::string quoted(Term address);

// With what calls that are not seen into were given to read.
std::vector<Access> accesses_and_loans(const Summary& summary);

}  // namespace quartet::compiler
