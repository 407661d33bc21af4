#pragma once

#include <pthread.h>

#include <memory>

namespace quartet::detail {

// The process's one T, made on first use. It is never destroyed, because the destructors of users' static
// objects may run foralls. Its `mutex` is held across a fork, so that a child finds it whole and unlocked.
// One whose lock is taken inside another's must be made first.
template <class T>
T& process_state() {
  static T* const instance = [] {
    T* const made = new T;
    pthread_atfork([] { process_state<T>().mutex.lock(); }, [] { process_state<T>().mutex.unlock(); },
                   [] { std::construct_at(&process_state<T>().mutex); });
    return made;
  }();
  return *instance;
}

}  // namespace quartet::detail
