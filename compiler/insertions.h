// Code that the translator adds of its own accord. A template's text is shared, so each insertion is
// collected from every instantiation before any is made.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/unit.h"

namespace clang {
class FunctionDecl;
}

namespace quartet::compiler {

// As an extent: all memory.
inline constexpr const char* kAnywhere = "quartet::kAnywhere";

struct Insertion {
  enum class Kind : std::uint8_t {
    region,                // around a loop
    postponed,             // a statement that waits for the next forall
    on_host_in_statement,  // these three fetch what is `read` or `written`
    on_host_in_expression,
    on_host_in_declaration,
  };

  Kind kind = Kind::region;
  ItemRange items;
  std::vector<std::string> written = {};
  std::string remark = {};
  std::vector<std::string> read = {};
  std::vector<std::string> freed = {};  // when the variables of a declaration die

  bool operator==(const Insertion&) const = default;
};

class Insertions {
 public:
  explicit Insertions(Unit& unit) : unit_(unit) {}

  // Every function that is searched must be announced, whether or not it needs anything.
  void search(const clang::FunctionDecl& function);
  void add(const clang::FunctionDecl& function, const Insertion& insertion);
  void force_inline(const std::vector<const clang::FunctionDecl*>& functions);
  void apply();

 private:
  void apply(const Insertion& insertion);
  void apply_on_host(const Insertion& insertion, clang::SourceLocation where);

  Unit& unit_;
  int postponed_ = 0;
  std::map<std::pair<ItemRange, Insertion::Kind>, std::map<const clang::FunctionDecl*, Insertion>> wanted_;
  std::map<ItemRange, const clang::FunctionDecl*> to_inline_;  // by the items at which they start
  // By where their bodies start.
  std::map<clang::SourceLocation, std::set<const clang::FunctionDecl*>> instances_;
};

}  // namespace quartet::compiler
