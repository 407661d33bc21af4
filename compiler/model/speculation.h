// Which terms are safe to speculate, so that generated code may evaluate them before the loop runs: those
// that it can spell, that the loop does not change, and that cannot trap where the original would not.
#pragma once

#include <map>
#include <optional>

#include "compiler/summary/summary.h"

namespace quartet::compiler {

// A counter's condition, solved for the counter.
struct Bound {
  enum class Test : std::uint8_t { below, up_to, above, down_to, until };

  Test test = Test::below;
  Term limit = nullptr;
  bool is_unsigned = false;
  Term shift = nullptr;  // if given, the comparison is of counter + shift with limit + shift

  bool is_inclusive() const { return test == Test::up_to || test == Test::down_to; }
};

// An inner loop as the inspector runs it: without the conditions that cannot be known ahead.
struct InspectedLoop {
  int loop = kNoLoop;
  Context context;
  Guard condition;
  Term leaves = nullptr;
  bool is_exact = false;  // the user's loop stops no sooner
  bool is_read_afterwards = false;
};

class Speculation {
 public:
  Speculation() = default;
  explicit Speculation(const Summary& summary) : summary_(&summary) {}

  // Whether the term can be evaluated wherever the guard holds.
  bool is_safe(Term term, const Guard& guard) const;
  bool is_dereferenceable(Term address, const Guard& guard) const;
  Guard safe_part(const Guard& guard) const;
  bool is_all_safe(const Guard& guard) const;

  // Null if the loop's iterations cannot be followed.
  std::optional<InspectedLoop> follow(int loop) const;
  bool follows_exactly(int loop) const;

  // Conditions that guard only a matrix's own entries, which exist whether or not they hold.
  void disregard(const Guard& conditions) {
    disregarded_.insert(disregarded_.end(), conditions.begin(), conditions.end());
    findings_ = {};
  }
  // A loop whose result is the same if it runs on past its break.
  void ignore_stop(int loop) {
    unstopped_ = loop;
    findings_ = {};
  }

 private:
  // A term is reached by many routes, each with a guard of its own. So what is kept of it is the few
  // conditions that it needs, which serve for the other routes too.
  struct Findings {
    std::multimap<Term, Guard> needs;
    std::map<int, bool> is_exact;  // by loop
  };

  // If true, these add to `needs` the part of the guard that they relied on.
  bool is_safe(Term term, const Guard& guard, Guard& needs) const;
  bool derive(Term term, const Guard& guard, Guard& needs) const;
  bool is_safe_given(Term condition, Term term, const Guard& guard, Guard& needs) const;
  bool is_safe_load(Term load, const Guard& guard, Guard& needs) const;
  bool is_dereferenceable(Term address, const Guard& guard, Guard& needs) const;
  bool happens(const Context& context, int level, const Guard& guard, Guard& needs) const;

  const Summary* summary_ = nullptr;
  Guard disregarded_;
  int unstopped_ = kNoLoop;
  mutable Findings findings_;
};

bool is_load(Term term);
// Also from memory that the statement writes.
bool reads_memory(Term term);
// Whether an access writes memory, rather than a variable that the summary follows.
bool is_store(const Access& access);
// The load, data or size that a read yields. Null for a span, or for a cell that the statement has set.
Term loaded_by(const Access& read);

// The factor of the loop's counter in an integer term, if nothing else in it varies with the loop.
std::optional<std::int64_t> slope(Term term, const Loop& loop, Terms& terms);
// The guard of a loop's body as it begins.
Guard body_guard(const Loop& loop);
// Whether the loop has a first iteration.
Term is_entered(const Loop& loop, Terms& terms);
std::optional<Bound> solve(const Loop& loop, Term condition, Terms& terms);
// Of a loop that steps by one and runs to its bound; otherwise null. It may be negative, for none.
Term trip_count(const Loop& loop, Terms& terms);

}  // namespace quartet::compiler
