#include "runtime/formats/format.h"

namespace quartet::formats {
namespace {

Format named(std::string_view name, Format format) {
  format.name = name;
  return format;
}

std::span<const Format> all_formats() {
#define QUARTET_LIST_FORMAT(name) named(#name, name##_format()),
  static const Format formats[] = {QUARTET_FORMATS(QUARTET_LIST_FORMAT) QUARTET_LIST_FORMAT(mixed)};
  return formats;
}

}  // namespace

const Format* find_format(std::string_view name) {
  const auto found = std::ranges::find(all_formats(), name, &Format::name);
  return found != all_formats().end() ? &*found : nullptr;
}

// The registry lists the others first.
std::span<const Format> packed_formats() {
  return {std::ranges::find_if(all_formats(), &Format::keeps_copy), all_formats().end()};
}

}  // namespace quartet::formats
