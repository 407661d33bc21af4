// The read/write summary of a statement: its accesses and loops, as terms. The loop model, fusion and regions
// all start from it.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "clang/Basic/SourceLocation.h"
#include "compiler/summary/term.h"

namespace clang {
class FunctionDecl;
class Stmt;
class ValueDecl;
}  // namespace clang

namespace quartet::compiler {

inline constexpr int kNoLoop = -1;

// When something happens: in which loop, and under which conditions (those of the loops among them).
struct Context {
  int loop = kNoLoop;
  Guard guard;
};

// Where in the source an access is made.
struct Origin {
  clang::SourceLocation location = {};  // of the expression that makes it, in whatever function
  clang::SourceRange lvalue = {};       // the statement's own text for the address, if it has any
  clang::SourceRange assignment = {};   // likewise for the whole write
  bool ignores_type = false;            // by the attribute may_alias
};

// A read or write of anything that outlives the statement.
struct Access {
  Context context = {};
  Term address = nullptr;
  Term count = nullptr;     // of elements from the address on; null if unknown
  Term value = nullptr;     // read or written
  Term previous = nullptr;  // what a write replaces
  bool is_write = false;
  bool is_clearing = false;  // a span that is set to zero bits
  bool is_guess = false;     // a call that is not seen into may write whatever it is handed
  Origin origin = {};
};

// A write to an array that lives inside the statement.
struct LocalWrite {
  Access write;
  std::size_t accesses_before = 0;
};

// A value that matters in some way that is not an access.
struct Use {
  enum class Kind : std::uint8_t {
    escape,
    division,
    abort,
    lent,  // a pointer through which a call that is not seen into may read
  };

  Context context;
  Kind kind = Kind::escape;
  Term value = nullptr;
  Term count = nullptr;  // of the elements lent; null if unknown
};

// A cell that a loop changes.
struct Carried {
  Term cell = nullptr;
  Term initial = nullptr;
  Term head = nullptr;  // as an iteration begins
  Term last = nullptr;  // as it ends, by whatever route
  Term step = nullptr;  // if it just advances: by how much
  bool is_set_by_advance = false;
  bool is_set_by_start = false;  // as `s` is by `for (s = 0, j = 0; ...)`
};

struct Loop {
  Context context;  // on entry
  int depth = 1;
  clang::SourceRange range;
  bool is_in_helper = false;
  // A call in the statement's own text that does nothing but return what this loop leaves in a cell.
  clang::SourceRange returned_by;
  std::string counter_name = "k";
  // The counter takes the values start, start + step, ... while `condition` holds. An iteration in which
  // `leaves` holds is the last.
  Term counter = nullptr;
  Term start = nullptr;
  Term step = nullptr;
  Term condition = nullptr;
  Term leaves = nullptr;
  const Type* counter_type = nullptr;  // if the user's counter could wrap where this one does not
  bool header_writes_memory = false;
  bool condition_has_effects = false;
  clang::SourceRange first_break;
  bool has_jump_out = false;  // other than break
  std::vector<Carried> carried;
  std::set<Term, TermOrder> written;  // cells, also by the statement that starts the loop
  std::set<Term, TermOrder> read_afterwards;
  // What it assigns to, by a text of its own that could also stand just before it.
  std::map<Term, clang::SourceRange, TermOrder> assigned;

  const Carried* find(Term cell) const;
};

// Something that the summary could not follow.
struct Obstacle {
  enum class Kind : std::uint8_t {
    unseen_call,  // `independent` vouches for it
    may_throw,
    jump,
    serial,  // understood, but only the original order is known to be right
  };

  Kind kind = Kind::serial;
  clang::SourceRange where;
  std::string reason;
  bool touches_only_arguments = false;  // and the elements of the vectors and strings among them
  int loop = kNoLoop;
};

struct Summary {
  // Later stages make terms too, and a decision may outlive the summary that its terms come from.
  std::shared_ptr<Terms> terms = std::make_shared<Terms>();
  std::vector<Access> accesses;
  std::vector<LocalWrite> local_writes;
  std::vector<Use> uses;
  std::vector<Loop> loops;  // each before those inside it
  std::vector<Obstacle> obstacles;
  bool has_closure = false;  // it uses a lambda, so `places_captures` matters

  bool is_inside(int inner, int outer) const;
  bool is_loop_condition(Term condition) const { return has(loops, condition, &Loop::condition); }
  // The first loop in the statement's own text, or null.
  const Loop* own_loop() const;
};

struct SummaryOptions {
  // Declared outside the statement, but each iteration has its own.
  std::vector<const clang::ValueDecl*> privates = {};
  // Functions to take as if their bodies were not visible.
  std::function<bool(const clang::FunctionDecl&)> is_skipped = {};
  // A part of the statement to take as empty.
  const clang::Stmt* left_out = nullptr;
  // Follows a lambda's captures where Clang lays them, for code that only Clang will compile.
  bool places_captures = false;
};

Summary summarize(const clang::Stmt& statement, const clang::FunctionDecl& function,
                  const SummaryOptions& options = {});

}  // namespace quartet::compiler
