// The threads of a QuartetThreads, as the library uses them.
#pragma once

#include <cstdint>

#include "quartet/description.h"

namespace quartet {

class Team {
 public:
  using Task = QuartetTask;
  // Calls the task on up to `threads` threads at once, and returns when all have finished.
  using Launcher = void (*)(int threads, Task task, const void* context);

  // The caller alone.
  Team() = default;
  Team(int threads, Launcher launcher) : threads_(threads), launcher_(launcher) {}

  int threads() const { return threads_; }
  // The same team, with no more than this many threads.
  Team at_most(int threads) const { return {threads < threads_ ? threads : threads_, launcher_}; }

  // Calls `work(processor, count)` on each thread. `count` may be less than threads(). `work` must not throw.
  template <class Work>
  void run(const Work& work) const {
    if (threads_ == 1) return work(0, 1);
    const Task task = [](const void* context, int processor, int count) {
      (*static_cast<const Work*>(context))(processor, count);
    };
    launcher_(threads_, task, &work);
  }

  // Calls `work(item)` once for each item in [0, items), dealt to the threads in turn.
  template <class Work>
  void for_each(std::int64_t items, const Work& work) const {
    run([&](int processor, int count) {
      for (std::int64_t item = processor; item < items; item += count) work(item);
    });
  }

 private:
  int threads_ = 1;
  Launcher launcher_ = nullptr;
};

}  // namespace quartet
