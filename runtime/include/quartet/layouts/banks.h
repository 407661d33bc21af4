// One core reads a few streams from memory half as fast again as a single one, since its prefetcher keeps
// only a few lines of each under way. So a large array is dealt, a few hundred bytes at a *turn*, to several
// *banks*:
//
//   as it is read    0 1 2 3 4 5 6 7 8 9
//   in memory        0 4 8 | 1 5 9 | 2 6 | 3 7
#pragma once

#include <array>
#include <cstddef>

namespace quartet::formats {

// With many more, the prefetcher loses track of them.
inline constexpr std::size_t kBanks = 4;

// The next position in each bank, as a pointer or an index. That of the present turn comes first.
template <class Position>
struct BankPositions {
  Position& here() { return of[0]; }

  [[gnu::always_inline]] void turn() {
    static_assert(kBanks == 4);
    of = {of[1], of[2], of[3], of[0]};
  }

  template <class T>
  BankPositions<T*> in(T* array) const {
    return {{array + of[0], array + of[1], array + of[2], array + of[3]}};
  }

  std::array<Position, kBanks> of = {};
};

using BankIndices = BankPositions<std::size_t>;

// Counts the elements in each bank, while an array is planned.
class BankDealer {
 public:
  // A stretch of turns that is read without those before it must start here. Counted from each bank's start.
  BankIndices begin_stretch() {
    turn_ = 0;
    return sizes_;
  }
  void deal(std::size_t elements) { sizes_.of[turn_++ % kBanks] += elements; }

  // Once all are dealt: counts them from the array's start instead. The last bank's end is the array's size.
  void place(BankIndices& indices) const {
    std::size_t start = 0;
    for (std::size_t bank = 0; bank < kBanks; start += sizes_.of[bank++]) indices.of[bank] += start;
  }

 private:
  BankIndices sizes_;
  std::size_t turn_ = 0;
};

}  // namespace quartet::formats
