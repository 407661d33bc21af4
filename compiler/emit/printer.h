// Writes terms as C++, in the user's own names wherever they can be used.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/summary/term.h"

namespace quartet::compiler {

// Every term given must be safe to speculate.
class Printer {
 public:
  // For counters and symbols, and to rename `this` or the variable at an address.
  void name(Term term, std::string text) { names_[term] = std::move(text); }

  // Integers come out as `long`, whatever the user's types.
  std::string value(Term term) const;
  // The same, where a sum may overflow as an unsigned one does.
  std::string wrapped(Term term) const;
  std::string pointer(Term address) const;
  // The storage of the std::vector or array at an address, as a quartet::Extent.
  std::string extent(Term owner) const;
  // Null if the way to it passes a member that cannot be named here.
  std::optional<std::string> lvalue(Term address) const;

  // Names the large parts of these terms, so that none is written or computed twice. Returns their
  // declarations, which evaluate nothing. The terms must keep their values while those are in scope.
  std::vector<std::string> share(const std::vector<Term>& terms);

 private:
  std::optional<std::string> with_shared_parts(Term term) const;
  std::string name_or(Term term, const std::string& own) const;
  std::string natural(Term term) const;
  std::string operand(Term term) const;
  std::string sum(Term term, const std::function<std::string(Term)>& print) const;
  std::string comparison(Term term, bool is_negated) const;
  std::string conversion(Term term) const;
  std::string binary(Term term) const;
  std::string load(Term term) const;
  std::string vector_pointer(Term vector, int slot) const;
  std::optional<std::string> member(Term address) const;
  std::optional<std::string> subscriptable(Term pointer) const;

  std::map<Term, std::string> names_;
  std::map<Term, std::string> shared_;
};

}  // namespace quartet::compiler
