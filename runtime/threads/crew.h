#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <utility>

#include "quartet/loop.h"
#include "runtime/support/parts.h"
#include "runtime/threads/caller.h"

namespace quartet::detail {

// The threads that run a loop's body. In a loop shared with the present team, each has a Loop of its own.
class Crew {
 public:
  Crew(std::span<Loop* const> members, const Team& team) : members_(members), team_(team) {}

  const Loop& loop() const { return *members_[0]; }
  std::span<Loop* const> members() const { return members_; }
  const Team& team() const { return team_; }
  // The present team cannot shrink, so unless one thread is asked for, it stays whole.
  Crew at_most(int threads) const;

  // Whether the calling thread is inside the body of some forall.
  static bool is_working() { return working_; }

  // Forgets the partial results of the parts from `first_part` on.
  void reset_partials(int first_part, int parts) const;

  class Worker {
   public:
    Worker(const Loop& loop, int processor, int count) : loop_(loop), processor_(processor), count_(count) {}

    const Loop& loop() const { return loop_; }
    int processor() const { return processor_; }
    int count() const { return count_; }
    void wait_for_others() const {
      if (count_ > 1) loop_.barrier();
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
    void call(const BodyCalls& calls, const StripData& strip) const;

    const Loop& loop_;
    int processor_, count_;
  };

  // Calls `work(worker)` on each thread. Each pointer that the others follow into this thread's stack is a
  // cache miss in turn, so `work` is copied, and for a short run it should hold copies too.
  template <class Work>
  void run(const Work& work) const {
    const bool is_ordinary = loop().stack_bytes == 0 && !traps(loop());
    team_.run([work, members = members_, first = members_[0], is_ordinary](int processor, int count) {
      const bool was_working = std::exchange(working_, true);
      const Worker worker(members.size() > 1 ? *members[processor] : *first, processor, count);
      const auto own_work = [&] { work(worker); };
      is_ordinary ? own_work() : run_like_caller(worker.loop(), std::cref(own_work));
      working_ = was_working;
    });
  }

 private:
  // With the stack that the body needs, and the traps that the library has masked for its own arithmetic.
  static void run_like_caller(const Loop& loop, const std::function<void()>& work);

  static inline thread_local bool working_ = false;

  std::span<Loop* const> members_;
  Team team_;
};

// Memory of the calling thread, aligned to a cache line and valid until its next call. Keeping it between
// runs saves faulting its pages in again.
std::byte* scratch_memory(std::size_t bytes);

}  // namespace quartet::detail
