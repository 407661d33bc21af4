#include "runtime/tracking/mappings.h"

#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <optional>
#include <string>

namespace quartet::detail {
namespace {

std::optional<std::size_t> bytes_in_status(std::string_view label) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(label)) return std::stoul(line.substr(label.size())) << 10;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Extent> private_mappings() {
  std::vector<Extent> found;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    Extent mapping;
    char sharing = 0;
    std::uintmax_t inode = 0;
    const int fields = std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR " %*3c%c %*s %*s %ju",
                                   &mapping.begin, &mapping.end, &sharing, &inode);
    // Other threads may change the list while it is read, and a mapping may then appear twice.
    if (fields == 4 && sharing == 'p' && inode == 0 && (found.empty() || found.back().end <= mapping.begin))
      found.push_back(mapping);
  }
  return found;
}

bool has_pinned_pages() { return bytes_in_status("VmPin:") != 0; }

std::size_t resident_bytes() { return bytes_in_status("VmRSS:").value_or(0); }

}  // namespace quartet::detail
