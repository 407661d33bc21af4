// Fusion, as generated code sees it. A statement that runs a forall is *postponed* until the next forall has
// been described. Its own forall then knows what follows it, and may run both in one pass over memory.
#pragma once

#include <utility>

namespace quartet {
namespace detail {

struct WaitingStatement {
  void (*run)(const WaitingStatement& self) = nullptr;
  const WaitingStatement* earlier = nullptr;  // which waits for this one's forall
};

void postpone(WaitingStatement& statement);
// Runs the statement, unless a forall has.
void end_postponement(const WaitingStatement& statement);

}  // namespace detail

// The translator has proven that nothing up to the next forall's first row depends on the statement.
template <class Statement>
class Postponed : detail::WaitingStatement {
 public:
  explicit Postponed(Statement statement) : statement_(std::move(statement)) {
    run = [](const WaitingStatement& self) { static_cast<const Postponed&>(self).statement_(); };
    detail::postpone(*this);
  }
  Postponed(const Postponed&) = delete;
  Postponed& operator=(const Postponed&) = delete;
  ~Postponed() { detail::end_postponement(*this); }

 private:
  Statement statement_;
};

}  // namespace quartet
