// What each loop has sent and done on this rank. The sums over all ranks go into the report.
#pragma once

#include <cstdint>
#include <utility>

#include "runtime/loop/loop.h"

namespace quartet::detail::ranks {

struct Account {
  long messages = 0, bytes = 0;
  long work = 0;  // in entries
  double waiting_seconds = 0;
  bool on_device = false;  // at its last run
};

// Ranks must open their accounts in the same order. `plan` tells a loop's lines of the report apart.
Account& account_of(const Site& site, std::uint64_t plan);

// While it lives, messages are booked on this account, which may be null.
class Charge {
 public:
  explicit Charge(Account* account) : outer_(std::exchange(present_, account)) {}
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { present_ = outer_; }

  static Account* present() { return present_; }

 private:
  static inline Account* present_ = nullptr;

  Account* outer_;
};

// On every rank, at exit, if there is a report.
void report_accounts();

}  // namespace quartet::detail::ranks
