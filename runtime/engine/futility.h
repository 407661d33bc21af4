// A plan remembers that a loop gains nothing on one matrix. This remembers that it gains nothing on any: a
// sparse triangular solve inside a factorisation has new rows in every run, and testing them all would double
// its time.
#pragma once

#include "runtime/loop/loop.h"

namespace quartet::detail {

class Futility {
 public:
  // This thread's, so that no choice depends on a race.
  static Futility& of(const Site& site);

  // Whether this run should be the user's own loop, with no look at its rows.
  bool spares(const Loop& loop);
  // After a look. `is_futile`: its rows were new, and had to run in order.
  void note(long work, bool is_futile);

 private:
  const Site* site_ = nullptr;
  int futile_looks_ = 0;  // in a row
  long spared_work_ = 0;  // until the next look; a larger loop always gets one
};

}  // namespace quartet::detail
