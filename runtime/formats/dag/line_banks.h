// Where a part's lines are kept.
#pragma once

#include <memory_resource>
#include <new>
#include <vector>

#include "runtime/formats/banks.h"
#include "runtime/formats/dag/layout.h"
#include "runtime/simd/buffer.h"

namespace quartet::formats::dag {

// Lines are numbered in order of arrival, and each takes one turn of the banks.
template <class T>
class LineBanks {
 public:
  const T* operator[](std::size_t number) const { return bank_of(number) + start_of(number); }
  const T* bank_of(std::size_t number) const {
    return reinterpret_cast<const T*>(banks_[number % kBanks].lines.data());
  }
  static std::size_t start_of(std::size_t number) { return number / kBanks * kSliceRows; }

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

  std::size_t bytes() const { return size_ * sizeof(Line<T>); }

 private:
  struct Bank {
    std::pmr::vector<Line<T>> lines{&simd::aligned_memory()};
  };

  std::array<Bank, kBanks> banks_;
  std::uint32_t size_ = 0;
};

}  // namespace quartet::formats::dag
