// Asynchronous userfaultfd, from Linux 6.7 on. The first write to an armed page faults, and the kernel itself
// lifts the protection, with no handler, signal or thread. PAGEMAP_SCAN tells which pages still have it.
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>

#include "runtime/tracking/write_log.h"

namespace quartet::detail {
namespace {

// The kernel's interface, which Debian 12's headers predate.
constexpr std::uint64_t kProtectsUnpopulated = 1 << 13, kResolvesFaultsItself = 1 << 15;
constexpr std::uint64_t kFailsUnlessRegistered = 1 << 1;
enum Category : std::uint8_t {
  kRegistered = 1 << 0,
  kWritten = 1 << 1,
  kPresent = 1 << 3,
  kSwapped = 1 << 4
};

struct Query {
  std::uint64_t inverted, all_of, any_of, returned;
};
struct ScanRequest {
  std::uint64_t size, flags, begin, end, reached, regions, region_count, most_pages;
  Query query;
};
struct Region {
  std::uint64_t begin, end, categories;
};
constexpr auto kPagemapScan = _IOWR('f', 16, ScanRequest);

// The kernel answers this one five times as fast as any other, but only of registered mappings can it be
// believed.
constexpr Query kWrittenPages = {.inverted = 0, .all_of = kWritten, .any_of = 0, .returned = kWritten};
constexpr Query kCleanPages = {
    .inverted = kWritten, .all_of = kRegistered | kWritten, .any_of = kPresent | kSwapped, .returned = 0};

// Reading the list of mappings, and the calls that follow.
constexpr std::size_t kArmingCost = std::size_t{4} << 20;

// The descriptors are never closed, as the program may have closed them and used their numbers again. The
// requests then fail.
class UserfaultLog final : public WriteLog {
 public:
  UserfaultLog(int faults, int pagemap) : faults_(faults), pagemap_(pagemap) {}

  const char* name() const override { return "userfaultfd"; }
  double time_per_page() const override { return 2; }
  std::size_t arming_cost() const override { return kArmingCost; }

  bool is_lost() const override {
    uffdio_range nothing = {};
    return (ioctl(faults_, UFFDIO_WAKE, &nothing) != 0 && errno != EINVAL) || fcntl(pagemap_, F_GETFD) < 0;
  }

  // Registering a part of a mapping would split it, and the program could no longer mremap() it.
  bool enrol(Extent mapping) override {
    uffdio_register request = {{mapping.begin, mapping.bytes()}, UFFDIO_REGISTER_MODE_WP, 0};
    return ioctl(faults_, UFFDIO_REGISTER, &request) == 0;
  }

  std::vector<Extent> arm(std::span<const Extent> pages) override {
    for (const Extent& range : pages) protect(range, UFFDIO_WRITEPROTECT_MODE_WP);
    return {pages.begin(), pages.end()};
  }

  void disarm(std::span<const Extent> pages) override {
    for (const Extent& range : pages) protect(range, 0);
  }

  void find_suspects(Extent pages, std::vector<Extent>& suspects) const override {
    const std::size_t earlier = suspects.size();
    if (scan(pages, kFailsUnlessRegistered, kWrittenPages,
             [&](Extent written) { suspects.push_back(written); }))
      return;
    suspects.resize(earlier);
    Address next = pages.begin;
    scan(pages, 0, kCleanPages, [&](Extent clean) {
      if (clean.begin > next) suspects.emplace_back(next, clean.begin);
      next = clean.end;
    });
    if (next < pages.end) suspects.emplace_back(next, pages.end);
  }

 private:
  void protect(Extent pages, std::uint64_t mode) const {
    uffdio_writeprotect request = {{pages.begin, pages.bytes()}, mode};
    ioctl(faults_, UFFDIO_WRITEPROTECT, &request);
  }

  // Visits the ranges that match, in rising order. False if it did not reach the end.
  template <class Visit>
  bool scan(Extent pages, std::uint64_t flags, Query query, const Visit& visit) const {
    // The kernel allocates and clears as many on each call.
    std::array<Region, 16> regions;
    while (!pages.empty()) {
      ScanRequest request = {sizeof request, flags, pages.begin, pages.end, 0, address_of(regions.data()),
                             regions.size(), 0,     query};
      const int count = ioctl(pagemap_, kPagemapScan, &request);
      if (count < 0 || request.reached <= pages.begin) return false;
      for (const Region& region : std::span(regions.data(), count)) visit(Extent(region.begin, region.end));
      pages.begin = request.reached;
    }
    return true;
  }

  int faults_, pagemap_;
};

// A program whose standard streams are closed must not find ours in their place.
int above_standard_streams(long descriptor) {
  const int moved = fcntl(static_cast<int>(descriptor), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(static_cast<int>(descriptor));
  return moved;
}

}  // namespace

std::unique_ptr<WriteLog> open_userfault_log() {
  const int faults =
      above_standard_streams(syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | UFFD_USER_MODE_ONLY));
  const int pagemap = above_standard_streams(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
  uffdio_api api = {UFFD_API, kProtectsUnpopulated | kResolvesFaultsItself, 0};
  // A scan does not say who armed a page. So where a process has several runtimes, only the first has this
  // log.
  if (ioctl(faults, UFFDIO_API, &api) == 0 && flock(pagemap, LOCK_EX | LOCK_NB) == 0)
    return std::make_unique<UserfaultLog>(faults, pagemap);
  close(faults);
  close(pagemap);
  return nullptr;
}

}  // namespace quartet::detail
