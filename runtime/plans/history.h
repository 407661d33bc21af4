#pragma once

namespace quartet::detail {

// How long a matrix, or its pattern, has gone between changes, and so how long it is expected to last. It
// counts runs, never time.
class History {
 public:
  void count_run() { ++runs_; }
  // A change that was found with no fingerprint.
  void note_change();
  // A fingerprint is taken in this run.
  void note_fingerprint() { fingerprinted_at_ = runs_; }
  // That fingerprint no longer matches. Unless `is_evident`, such changes may have gone unseen before it.
  void note_mismatch(bool is_evident);
  // The fingerprint has gained nothing, so none is wanted until there have been many more runs.
  void rest();

  // Since the last change, with the present one.
  long runs() const { return runs_; }
  // Between the last two changes; 0 if there has been none.
  long previous_runs() const { return previous_runs_; }
  // Until the next change, with the present one. `foreseen` is 0, or the runs that there will be in all.
  long expected_runs(long foreseen) const;
  // The same, but no more than it has already had, unless they are foreseen. What is staked on these at most
  // doubles the cost of the better choice.
  long assured_runs(long foreseen) const;
  bool is_at_usual_end() const { return runs_ == previous_runs_; }
  // Whether the last fingerprint was soon out of date.
  bool is_fickle() const { return short_lives_ > 0; }
  bool is_resting() const { return runs_ < resting_until_; }

 private:
  long runs_to_come(long foreseen, long optimism) const;

  long runs_ = 0, previous_runs_ = 0;
  long fingerprinted_at_ = 0, resting_until_ = 0;
  int short_lives_ = 0;  // of fingerprints, in a row
};

// How long something that is kept has gone unused, on a clock that counts the uses of all of its kind.
class Idleness {
 public:
  // How far overdue it may be when memory is wanted, and at any time.
  static constexpr long kShortWait = 64, kLongWait = 1 << 16;

  void note_use(long now) {
    if (last_use_ != 0 && now - last_use_ > longest_gap_) longest_gap_ = now - last_use_;
    last_use_ = now;
  }
  // Positive once it has been idle for twice as long as it ever was before.
  long overdue(long now) const { return now - last_use_ - 2 * longest_gap_; }

 private:
  long last_use_ = 0, longest_gap_ = 0;
};

// A fingerprint costs a few runs, so it must last for this many.
inline constexpr long kRunsWorthAFingerprint = 8;

}  // namespace quartet::detail
