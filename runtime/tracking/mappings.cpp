#include "runtime/tracking/mappings.h"

#include <linux/capability.h>

#include <cinttypes>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

namespace quartet::detail {
namespace {

constexpr const char* kStatus = "/proc/self/status";

// The number after a label, in a file of /proc that has one field a line.
std::optional<std::uint64_t> field_of(const std::filesystem::path& path, std::string_view label,
                                      int base = 10) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label)) return std::stoull(line.substr(label.size()), nullptr, base);
  }
  return std::nullopt;
}

// Those of a process that may lock any amount of memory need not show in VmPin.
bool has_uncounted_ring_buffers() {
  if ((field_of(kStatus, "CapEff:", 16).value_or(0) >> CAP_IPC_LOCK & 1) == 0) return false;
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    if (std::filesystem::read_symlink(file, ignored) == "anon_inode:[io_uring]" &&
        field_of("/proc/self/fdinfo" / file.path().filename(), "UserBufs:") != 0)
      return true;
  }
  return false;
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

bool has_pinned_pages() { return field_of(kStatus, "VmPin:") != 0 || has_uncounted_ring_buffers(); }

std::size_t resident_bytes() { return field_of(kStatus, "VmRSS:").value_or(0) << 10; }

}  // namespace quartet::detail
