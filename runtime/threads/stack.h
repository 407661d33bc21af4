// The original loop runs on its caller's stack, which may be far larger than those of OpenMP's threads.
#pragma once

#include <cstddef>
#include <functional>

namespace quartet::detail {

// Enough for the library's own frames, and for a body with no large variable.
inline constexpr std::size_t kOrdinaryStackBytes = std::size_t{256} << 10;

// Below the calling function. It is 0 on a stack that the program has made for itself.
std::size_t stack_left();

// Calls `work`, which must not throw, on a spare stack of at least that size, as far as memory allows.
void run_on_spare_stack(std::size_t bytes, const std::function<void()>& work);

template <class Work>
void with_stack(std::size_t bytes, const Work& work) {
  bytes <= stack_left() ? work() : run_on_spare_stack(bytes, std::cref(work));
}

}  // namespace quartet::detail
