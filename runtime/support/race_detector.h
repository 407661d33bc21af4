// ThreadSanitizer sees a body's loads and stores, but not the runtime's atomics that order them. These tell
// it.
#pragma once

// Null in a program that is built without it.
extern "C" [[gnu::weak]] void __tsan_acquire(void* address);
extern "C" [[gnu::weak]] void __tsan_release(void* address);

namespace quartet::detail {

// Before storing to an atomic, and after loading what was stored.
inline void note_release(void* atomic) {
  if (__tsan_release != nullptr) __tsan_release(atomic);
}
inline void note_acquire(void* atomic) {
  if (__tsan_acquire != nullptr) __tsan_acquire(atomic);
}

}  // namespace quartet::detail
