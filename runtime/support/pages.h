// The pages that an extent lies in, and what the system knows of them.
#pragma once

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "quartet/extent.h"

namespace quartet::detail {

inline Address page_bytes() {
  static const auto bytes = static_cast<Address>(getpagesize());
  return bytes;
}

inline Address page_start(Address address) { return address & -page_bytes(); }

// Of the calling thread. Empty if the system does not say.
inline Extent own_stack() {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  std::size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);
  }
  return {address_of(lowest), address_of(lowest) + bytes};
}

// Those that hold some of the bytes, and those that hold nothing else.
inline Extent pages_around(Extent bytes) {
  return bytes.empty() ? Extent() : Extent(page_start(bytes.begin), page_start(bytes.end - 1) + page_bytes());
}
inline Extent pages_within(Extent bytes) {
  return bytes.empty() ? Extent() : Extent(page_start(bytes.begin - 1) + page_bytes(), page_start(bytes.end));
}

// A byte that shares its page with nothing else, so that the page's state is its own.
struct alignas(4096) LonePage {
  volatile char byte = 0;
};

// Whether madvise() takes the advice.
inline bool advise(Extent pages, int advice) {
  return pages.empty() || madvise(pointer_to<void>(pages.begin), pages.bytes(), advice) == 0;
}

// It knows no userfaultfd, and takes msync() for a read of whole pages.
inline bool is_under_valgrind() {
  const char* const preloaded = std::getenv("LD_PRELOAD");
  return preloaded != nullptr && std::strstr(preloaded, "/vgpreload_core") != nullptr;
}

inline bool are_mapped(Extent pages) {
  static const bool avoids_msync = is_under_valgrind();
  if (avoids_msync) return advise(pages, MADV_WILLNEED) || errno != ENOMEM;
  return pages.empty() || msync(pointer_to<void>(pages.begin), pages.bytes(), MS_ASYNC) == 0 ||
         errno != ENOMEM;
}

inline bool is_readable(Extent bytes) {
  // Being mapped is not enough: guard pages are, and so is what an allocator holds in reserve. Only since
  // Linux 5.14 can they be told apart.
  static const bool can_populate = madvise(nullptr, 0, MADV_POPULATE_READ) == 0;
  const Extent pages = pages_around(bytes);
  return can_populate ? advise(pages, MADV_POPULATE_READ) : are_mapped(pages);
}

}  // namespace quartet::detail
