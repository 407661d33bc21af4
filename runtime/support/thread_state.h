#pragma once

#include <utility>

namespace quartet::detail {

// One T for each thread, made on first use. Unlike a plain thread_local it is safe to use from the
// destructors of static objects, which run after those of the main thread's thread_locals.
template <class T>
class ThreadState {
 public:
  static T* if_made() { return instance_; }

  static T& get() {
    if (instance_ == nullptr) {
      static thread_local const Reaper reaper;
      instance_ = new T;
    }
    return *instance_;
  }

 private:
  struct Reaper {
    ~Reaper() { delete std::exchange(instance_, nullptr); }
  };

  static inline thread_local T* instance_ = nullptr;
};

}  // namespace quartet::detail
