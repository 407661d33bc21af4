// Soft-dirty bits, for kernels before 6.7 and containers that forbid userfaultfd. They can be cleared only
// for the whole process, each of whose pages then faults once more.
#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>

#include "quartet/generated.h"
#include "runtime/support/pages.h"
#include "runtime/tracking/mappings.h"
#include "runtime/tracking/pagemap.h"
#include "runtime/tracking/write_log.h"

namespace quartet::detail {
namespace {

// A fault takes as long as comparing several pages, but not every page is written again.
constexpr std::size_t kCostPerResidentByte = 4;

// A page that was dropped and then read is the shared page of zeros, and is not marked.
bool is_clean(std::uint64_t word) {
  const bool is_kept = (word & Pagemap::kSwapped) != 0 ||
                       ((word & Pagemap::kPresent) != 0 && (word & Pagemap::kExclusive) != 0);
  return is_kept && (word & (Pagemap::kSoftDirty | Pagemap::kFileOrShared)) == 0;
}

class SoftDirtyLog final : public WriteLog {
 public:
  const char* name() const override { return "soft-dirty"; }
  double time_per_page() const override { return 20; }
  std::size_t arming_cost() const override { return kCostPerResidentByte * resident_bytes(); }

  bool is_lost() const override { return false; }

  bool enrol(Extent /*mapping*/) override { return true; }

  std::vector<Extent> arm(std::span<const Extent> /*pages*/) override {
    std::ofstream("/proc/self/clear_refs") << "4";
    canary_->byte = 1;
    return {kAnywhere};
  }

  void disarm(std::span<const Extent> /*pages*/) override {}

  void find_suspects(Extent pages, std::vector<Extent>& suspects) const override {
    const Pagemap pagemap;
    std::array<std::uint64_t, 1024> words;
    for (Address page = pages.begin; page < pages.end;) {
      const auto batch = std::span(words).first(std::min(words.size(), (pages.end - page) / page_bytes()));
      pagemap.read(page, batch, 0);
      for (const std::uint64_t word : batch) {
        if (!is_clean(word)) {
          if (suspects.empty() || suspects.back().end != page) suspects.emplace_back(page, page);
          suspects.back().end += page_bytes();
        }
        page += page_bytes();
      }
    }
    if (!canary_is_dirty(pagemap)) suspects.push_back(pages);
  }

  // If not, the kernel has no such bits, or someone else has cleared them.
  bool canary_is_dirty(const Pagemap& pagemap) const {
    std::uint64_t word = 0;
    pagemap.read(address_of(canary_.get()), {&word, 1}, 0);
    return (word & Pagemap::kSoftDirty) != 0;
  }

 private:
  // A page that is written after each clearing, and at no other time.
  std::unique_ptr<LonePage> canary_ = std::make_unique<LonePage>();
};

}  // namespace

std::unique_ptr<WriteLog> open_soft_dirty_log() {
  auto log = std::make_unique<SoftDirtyLog>();
  if (!log->canary_is_dirty(Pagemap()) || access("/proc/self/clear_refs", W_OK) != 0) return nullptr;
  return log;
}

}  // namespace quartet::detail
