// Where a part's lines are kept.
#pragma once

#include <memory_resource>
#include <new>
#include <vector>

#include "quartet/extent.h"
#include "quartet/layouts/dag.h"
#include "runtime/simd/buffer.h"

namespace quartet::formats::dag {

// Lines are numbered in order of arrival, and each takes one turn of the banks.
template <class T>
class LineBanks {
 public:
  const T* operator[](std::size_t number) const { return bank_of(number) + start_of(number); }

  // Of some lanes of a line, which need not exist.
  template <std::size_t kLanes = kSliceRows>
  [[gnu::always_inline]] void prefetch(std::size_t number, std::size_t first_lane = 0) const {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kLanes; k += simd::kCacheLine / sizeof(T))
      __builtin_prefetch(at(bank_of(number), static_cast<long>(start_of(number) + first_lane + k)));
  }

  // Forgets all lines. Room that no line takes is never touched, so it costs only addresses.
  void open(std::size_t most_lines) {
    for (Bank& bank : banks_) {
      bank.lines.clear();
      bank.lines.reserve(most_lines / kBanks + 1);
    }
    size_ = 0;
  }

  std::uint32_t add(const Line<T>& line) {
    if (size_ == UINT32_MAX) throw std::bad_array_new_length();
    banks_[size_ % kBanks].lines.push_back(line);
    return size_++;
  }

  void close() {
    for (Bank& bank : banks_) {
      if (bank.lines.size() < bank.lines.capacity() / 4) bank.lines.shrink_to_fit();
    }
  }

  std::span<const Line<T>> bank(std::size_t number) const { return banks_[number].lines; }
  std::size_t bytes() const { return size_ * sizeof(Line<T>); }

 private:
  struct Bank {
    std::pmr::vector<Line<T>> lines{&simd::aligned_memory()};
  };

  const T* bank_of(std::size_t number) const {
    return reinterpret_cast<const T*>(banks_[number % kBanks].lines.data());
  }
  static std::size_t start_of(std::size_t number) { return number / kBanks * kSliceRows; }

  std::array<Bank, kBanks> banks_;
  std::uint32_t size_ = 0;
};

}  // namespace quartet::formats::dag
