// How the readers and generators refuse their input.
#pragma once

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

namespace quartet::matrix {

// A cause and its line (0 for none). The public functions add the file's name and pass it on.
struct Fault : std::runtime_error {
  explicit Fault(const std::string& cause, std::int64_t at_line = 0) : runtime_error(cause), line(at_line) {}
  std::int64_t line;
};

// Of rows, of columns and of entries: what a matrix's int holds.
inline constexpr std::int64_t kMaxCount = std::numeric_limits<int>::max();

// `count` is a double so that products of sizes cannot overflow on their way here.
inline void check_count(double count, const std::string& things) {
  if (count > kMaxCount) throw Fault("too many " + things + ": the limit is " + std::to_string(kMaxCount));
}

}  // namespace quartet::matrix
