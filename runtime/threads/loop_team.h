#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <utility>

#include "runtime/loop/loop.h"
#include "runtime/support/parts.h"

namespace quartet::detail {

// A team with the loop whose body it runs. In a workshare, each thread has a Loop of its own.
class LoopTeam : public Team {
 public:
  explicit LoopTeam(const Loop& loop) : Team(loop.caller.team), loop_(&loop) {}
  LoopTeam(std::span<const Loop* const> members, const Team& team)
      : Team(team), loop_(members[0]), members_(members) {}

  const Loop& loop() const { return *loop_; }
  // Empty unless it is a workshare.
  std::span<const Loop* const> members() const { return members_; }
  // A workshare cannot shrink, so unless one thread is asked for, it stays whole.
  LoopTeam at_most(int threads) const;

  // Whether the calling thread is inside the body of some forall.
  static bool is_working() { return working_; }

  // Forgets the partial results of the parts from `first_part` on.
  void reset_partials(int first_part, int parts) const;

  // Runs the body on the rows from this one on, on one thread and as the first part. Row 0 starts afresh.
  void run_in_order(long first_row) const;

  class Worker {
   public:
    Worker(const Loop& loop, int processor, int count) : loop_(loop), processor_(processor), count_(count) {}

    const Loop& loop() const { return loop_; }
    int processor() const { return processor_; }
    int count() const { return count_; }
    void wait_for_others() const {
      if (count_ > 1) loop_.caller.barrier();
    }

    // Calls `work(part)` for this thread's parts: consecutive ones, so that threads are in the order of rows.
    template <class Work>
    void for_own_parts(int parts, const Work& work) const {
      const Range own = share_of(parts, processor_, count_);
      for (long part = own.first; part < own.end; ++part) work(static_cast<int>(part));
    }

    // Runs the body on a strip, with a kernel's results or, if those are null, on its own.
    void run_strip(int part, Range rows, const void* results, const Checker* checker) const;
    // The same, for rows that are listed by their distance from the first.
    void run_listed(int part, long first_row, std::span<const std::int32_t> listed, const void* results,
                    const Checker* checker) const;
    // Runs the body, on its own, on any number of rows.
    void run_rows(int part, Range rows) const;

   private:
    void call(const QuartetBodyCalls& calls, const StripData& strip) const;

    const Loop& loop_;
    int processor_, count_;
  };

  // Calls `work(worker)` on each thread. Each pointer that the others follow into this thread's stack is a
  // cache miss in turn, so `work` is copied, and for a short run it should hold copies too.
  template <class Work>
  void run_body(const Work& work) const {
    const bool is_ordinary = loop().caller.stack_bytes == 0 && !loop().caller.modes.traps();
    run([work, members = members_, first = loop_, is_ordinary](int processor, int count) {
      const bool was_working = std::exchange(working_, true);
      const Worker worker(members.empty() ? *first : *members[processor], processor, count);
      const auto own_work = [&] { work(worker); };
      is_ordinary ? own_work() : run_like_caller(worker.loop(), std::cref(own_work));
      working_ = was_working;
    });
  }

 private:
  // With the stack that the body needs, and the traps that the library has masked for its own arithmetic.
  static void run_like_caller(const Loop& loop, const std::function<void()>& work);

  static inline thread_local bool working_ = false;

  const Loop* loop_;
  std::span<const Loop* const> members_;
};

// Memory of the calling thread, aligned to a cache line and valid until its next call. Keeping it between
// runs saves faulting its pages in again.
std::byte* scratch_memory(std::size_t bytes);

}  // namespace quartet::detail
