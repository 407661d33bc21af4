// The environment variables that steer a translated program.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace quartet::detail {

// Whether loops run as written, and what else is done then.
enum class Original : std::uint8_t { no, yes, counted, upward, downward };

struct Settings {
  std::string format;                              // QUARTET_FORMAT; empty for auto
  std::string report;                              // QUARTET_REPORT; empty for none
  bool check = false;                              // QUARTET_CHECK
  Original original = Original::no;                // QUARTET_ORIGINAL
  std::size_t plan_bytes = std::size_t{16} << 30;  // QUARTET_PLAN_BYTES
  std::size_t device_bytes = ~std::size_t{0};      // QUARTET_DEVICE_BYTES
};

// Stops the program if a variable has a bad value.
Settings read_settings();

// Read at the first call. Not to be assigned while a forall runs.
inline Settings& settings() {
  // Never destroyed, because the destructors of users' static objects may run foralls.
  static auto* const current = new Settings(read_settings());
  return *current;
}

}  // namespace quartet::detail
