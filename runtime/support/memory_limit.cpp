#include "runtime/support/memory_limit.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "runtime/support/pages.h"

namespace quartet::detail {
namespace {

using std::filesystem::path;

// A group is bound by those above it too. In a container, its own may be mounted in place of one of those.
std::size_t group_limit(const path& mount, path group, const char* file) {
  std::size_t least = ~std::size_t{0};
  for (group = group.relative_path();; group = group.parent_path()) {
    if (std::size_t limit = 0; std::ifstream(mount / group / file) >> limit) least = std::min(least, limit);
    if (group.empty()) return least;
  }
}

}  // namespace

std::size_t memory_limit(const path& root) {
  std::size_t least = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit = {}; getrlimit(resource, &limit) == 0)
      least = std::min<std::size_t>(least, limit.rlim_cur);
  }

  const path mount = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if (controllers.empty()) {
      least = std::min(
          {least, group_limit(mount, group, "memory.max"), group_limit(mount, group, "memory.high")});
    } else if (controllers.find("memory") != std::string::npos) {
      least = std::min(least, group_limit(mount / controllers, group, "memory.limit_in_bytes"));
    }
  }
  return least;
}

}  // namespace quartet::detail
