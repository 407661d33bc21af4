// The environment variables that control a translated program.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace quartet::detail {

// Whether loops run as written, and what else is done then.
enum class Original : std::uint8_t { no, yes, counted, upward, downward };

// A share of the most memory that the process can have.
std::size_t default_plan_bytes();

struct Settings {
  std::string format;                             // QUARTET_FORMAT; empty for auto
  std::string report;                             // QUARTET_REPORT; empty for none
  bool check = false;                             // QUARTET_CHECK
  Original original = Original::no;               // QUARTET_ORIGINAL
  bool tracks_pages = true;                       // QUARTET_TRACK_PAGES
  std::size_t plan_bytes = default_plan_bytes();  // QUARTET_PLAN_BYTES
  std::size_t device_bytes = ~std::size_t{0};     // QUARTET_DEVICE_BYTES
};

// Stops the program if a variable has a bad value.
Settings read_settings();

// Read at the first call. Not to be assigned while a forall runs.
Settings& settings();

}  // namespace quartet::detail
