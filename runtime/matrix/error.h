// How the readers and generators refuse their input.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>

#include "runtime/support/thread_state.h"

namespace quartet::matrix {

// A cause and its line (0 for none). The public functions add the file's name and pass it on.
struct Error : std::runtime_error {
  explicit Error(const std::string& cause, std::int64_t at_line = 0) : runtime_error(cause), line(at_line) {}
  std::int64_t line;
};

// Of rows, of columns and of entries: what a matrix's int holds.
inline constexpr std::int64_t kMaxCount = std::numeric_limits<int>::max();

// `count` is a double so that products of sizes cannot overflow on their way here.
inline void check_count(double count, const std::string& things) {
  if (count > kMaxCount) throw Error("too many " + things + ": the limit is " + std::to_string(kMaxCount));
}

// Calls `work` for the public header. Returns null, or the text of the Error that it throws.
const char* error_of(const auto& work) {
  try {
    work();
    return nullptr;
  } catch (const Error& error) {
    return detail::ThreadState<std::optional<Error>>::get().emplace(error).what();
  }
}

}  // namespace quartet::matrix
