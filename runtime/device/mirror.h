#pragma once

#include <vector>

#include "runtime/device/device.h"
#include "runtime/residency/residency.h"
#include "runtime/simd/buffer.h"

namespace quartet::detail {

// The device's copy of a stretch of the host's memory. Each byte is sent when a loop first needs it, and
// comes back only if a loop may have written it.
class Mirror final : public Placement {
 public:
  // Throws Unserved, as do need() and may_write().
  explicit Mirror(Extent covered) : covered_(covered), memory_(covered.bytes(), covered.begin) {}

  // From an address on the host to that of its copy.
  Address shift() const { return memory_.address() - covered_.begin; }

  void need(Extent bytes, Account account);
  // A loop is about to write some of these bytes. Only those that it changes will be written on the host.
  void may_write(Extent bytes, Account account);
  // A loop has written all of these.
  void has_written(Extent bytes, Account account);

  void bring_home() override;
  // For the host to send or change some bytes, while the rest stay here. A change must follow a fetch.
  void fetch(Extent bytes);
  void take_change(Extent bytes);

 private:
  // What the host had before a loop that wrote here and there.
  struct Baseline {
    Extent where;
    simd::Buffer<std::byte> before, after;
  };

  void download(Extent bytes);
  void renew_baselines(Extent bytes);

  Extent covered_;
  DeviceMemory memory_;
  Account reader_, writer_;
  std::vector<Extent> present_;  // on the device
  std::vector<Extent> written_;
  std::vector<Extent> stale_;  // on the host: those and the baselines
  std::vector<Baseline> baselines_;
};

// Throws Unserved unless the host can read these bytes. A loop's description may name some that it never
// reaches.
void require_readable(Extent bytes);

}  // namespace quartet::detail
