#pragma once

#include <fcntl.h>

#include <cstdint>
#include <span>

#include "runtime/support/pages.h"

namespace quartet::detail {

// The word that the kernel has for each page. Open it for each use, because a descriptor that the program had
// closed and reused would read as anything.
class Pagemap {
 public:
  static constexpr std::uint64_t kSoftDirty = 1UL << 55, kExclusive = 1UL << 56, kFileOrShared = 1UL << 61,
                                 kSwapped = 1UL << 62, kPresent = 1UL << 63;

  Pagemap() = default;
  Pagemap(const Pagemap&) = delete;
  Pagemap& operator=(const Pagemap&) = delete;
  ~Pagemap() { close(file_); }

  // If the words cannot be read, they are all `unknown`.
  void read(Address first_page, std::span<std::uint64_t> words, std::uint64_t unknown) const {
    const auto offset = static_cast<off_t>(first_page / page_bytes() * sizeof(words[0]));
    if (pread(file_, words.data(), words.size_bytes(), offset) == static_cast<ssize_t>(words.size_bytes()))
      return;
    for (std::uint64_t& word : words) word = unknown;
  }

 private:
  int file_ = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
};

}  // namespace quartet::detail
