// The abstract machine that a statement is run on: cells, memory, and the path that led here. It writes the
// summary's accesses and uses, and knows nothing of syntax.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "compiler/summary/access_path.h"
#include "compiler/summary/summary.h"

namespace quartet::compiler {

struct Cell {
  Term value = nullptr;
  std::uint64_t writers = 0;  // the finished loops that may have set it, one bit each, modulo 64
};

struct Clobber {
  AccessPath path;
  std::int64_t version = 0;
};

struct State {
  bool is_dead = false;  // no path reaches this point
  Guard guard;
  std::map<Term, Cell, TermOrder> cells;
  std::vector<Clobber> clobbers;
};

// What is done to several elements at once. A call that is not seen into is guessed to write.
enum class Span : std::uint8_t { read, written, cleared, guessed };

class Machine {
 public:
  struct Checkpoint {
    State state;
    std::size_t accesses, local_writes, uses, loops, obstacles;
  };

  explicit Machine(Summary& summary) : summary_(summary), terms_(*summary.terms) {}

  State state;
  int loop = kNoLoop;

  int depth() const { return loop == kNoLoop ? 0 : summary_.loops[loop].depth; }
  Context context() const { return {loop, state.guard}; }
  Term unknown(const Type* type, std::vector<Term> operands = {});

  Term load(Term address, const Origin& origin);
  void store(Term address, Term value, const Origin& origin);
  // `count` elements, or an unknown number if it is null.
  void touch_span(Span how, Term address, Term count, const Origin& origin);
  void use(Use::Kind kind, Term value, Term count = nullptr);

  // What `address` holds in a state, without recording a read.
  Term peek(const State& in, Term address);
  void forget(const Variable* variable);
  void clobber(const AccessPath& path);

  void assume(Term condition);
  // Runs both arms and joins their states. Returns the select of their results, which may be null.
  Term branch(Term condition, const std::function<Term()>& then, const std::function<Term()>& otherwise);
  State join(State a, const State& b);

  Checkpoint checkpoint() const;
  void restore(const Checkpoint& checkpoint);
  // Whether nothing has happened since but reads, and the making of temporaries.
  bool has_only_read_since(const Checkpoint& checkpoint) const;

 private:
  std::int64_t version_of(const State& in, const AccessPath& path) const;
  Term vector_view(Term address);
  // If the address is a choice between objects, runs `action` on each and returns the choice of results.
  // The text of such an address is the text of neither.
  std::optional<Term> split(Term address, const std::function<Term(Term)>& action);
  void record(Access access, const Origin& origin);
  void escape_cells(const AccessPath& path);
  std::vector<Clobber> join_clobbers(const State& a, const State& b);

  Summary& summary_;
  Terms& terms_;
  std::int64_t versions_ = 0;
  bool has_lost_track_ = false;  // of a pointer, so that no other is worth following
};

}  // namespace quartet::compiler
