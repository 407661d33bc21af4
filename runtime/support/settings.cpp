#include "runtime/support/settings.h"

#include <charconv>
#include <cstdlib>

#include "quartet/strategy.h"
#include "runtime/support/fatal.h"
#include "runtime/support/memory_limit.h"
#include "runtime/support/pages.h"

namespace quartet::detail {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

[[noreturn]] void refuse(const char* name, const std::string& expected) {
  fatal(std::string(name) + " is '" + variable(name) + "'; expected " + expected);
}

std::string read_format() {
  std::string format = variable("QUARTET_FORMAT");
  if (format.empty() || format == "auto") return "";
  std::string expected = "one of auto";
  for (const char* name : kFormatNames) {
    if (format == name) return format;
    expected.append(", ").append(name);
  }
  refuse("QUARTET_FORMAT", expected);
}

bool read_switch(const char* name, bool is_on) {
  const std::string text = variable(name);
  if (!text.empty() && text != "0" && text != "1") refuse(name, "0 or 1");
  return text.empty() ? is_on : text == "1";
}

Original read_original() {
  const std::string original = variable("QUARTET_ORIGINAL");
  if (original.empty() || original == "0") return Original::no;
  if (original == "1") return Original::yes;
  if (original == "counted") return Original::counted;
  if (original == "upward") return Original::upward;
  if (original == "downward") return Original::downward;
  refuse("QUARTET_ORIGINAL", "0, 1, counted, upward or downward");
}

std::size_t read_bytes(const char* name, std::size_t bytes) {
  const std::string text = variable(name);
  if (text.empty()) return bytes;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, bytes);
  if (parsed.ec != std::errc() || parsed.ptr != end) refuse(name, "a whole number of bytes");
  return bytes;
}

}  // namespace

Settings read_settings() {
  Settings read;
  read.format = read_format();
  read.report = variable("QUARTET_REPORT");
  read.check = read_switch("QUARTET_CHECK", read.check);
  read.tracks_pages = read_switch("QUARTET_TRACK_PAGES", !is_under_valgrind());
  read.original = read_original();
  read.plan_bytes = read_bytes("QUARTET_PLAN_BYTES", read.plan_bytes);
  read.device_bytes = read_bytes("QUARTET_DEVICE_BYTES", read.device_bytes);
  return read;
}

// The rest is for the program's own matrices and vectors, and for what packing needs while it works.
std::size_t default_plan_bytes() { return memory_limit() / 4; }

Settings& settings() {
  // Never destroyed, because the destructors of users' static objects may run foralls.
  static auto* const current = new Settings(read_settings());
  return *current;
}

}  // namespace quartet::detail
