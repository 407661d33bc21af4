#include "runtime/device/executor.h"

#include <cctype>
#include <cstdio>
#include <new>
#include <optional>
#include <set>

#include "quartet/generated.h"
#include "runtime/device/device.h"
#include "runtime/device/run.h"
#include "runtime/engine/run.h"
#include "runtime/residency/residency.h"
#include "runtime/support/fatal.h"

namespace quartet::detail {
namespace {

using Lack = Unserved::Lack;

// Weighing the rows reads their bounds and lists, before any plan can tell where those lie.
void bring_row_arrays_home(const Loop& loop, Placements& placements) {
  for_each_access(accesses_where(loop, is_read_ahead), [&](int id) {
    const Access& access = loop.accesses[id];
    if (access.kind != Access::Kind::indirect) return placements.bring_home(described_extent(loop, access));
    if (access.role == Role::values || access.is_at_entry) return;
    const auto last = static_cast<Address>(std::max({loop.rows.first, loop.rows.last(), 0L}));
    placements.bring_home({access.base, access.base + (last + 1) * access.width});
  });
}

// Returns what kept the loop from running there, if anything.
std::optional<Unserved> try_device(const LoopTeam& team, RunRecord& record) try {
  const Loop& loop = team.loop();
  if (!team.members().empty() || LoopTeam::is_working())
    return Unserved{"a team of its threads runs the loop"};
  if (loop.caller.modes != simd::FloatModes())
    return Unserved{"a device has only the default floating-point modes"};
  const std::scoped_lock turn(Device::turn());
  if (const char* const lack = Device::open(*loop.device)) return Unserved{lack, Lack::device};
  if (Placements* const placements = device_placements()) bring_row_arrays_home(loop, *placements);
  run_on_open_device(team, record);
  return std::nullopt;
} catch (const Unserved& failure) {
  return failure;
} catch (const std::bad_alloc&) {
  return Unserved{"the host has too little memory to prepare the transfers", Lack::memory};
}

}  // namespace

bool asks_for_device(const Loop& loop) {
  if (loop.device == nullptr) return false;
  if (loop.device->request == device::Request::clause) return true;
  const Target preferred = preferred_target();
  return preferred == Target::automatic ? loop.device->request == device::Request::option
                                        : preferred == Target::device;
}

void warn_of_host(const Loop& loop, const std::string& reason) {
  if (!asks_for_device(loop) || !loop.device->driver->is_gpu || offload_policy_is("disabled")) return;
  static std::mutex mutex;
  static std::set<std::string>& given = *new std::set<std::string>;
  std::string kind = reason;
  std::erase_if(kind, [](unsigned char letter) { return std::isdigit(letter); });
  const std::scoped_lock lock(mutex);
  if (!given.insert(kind).second) return;
  std::fprintf(stderr, "quartet: warning: the loop at %s runs on the host, not on a GPU, because %s\n",
               location(loop.site->file, loop.site->line).c_str(), reason.c_str());
}

bool run_on_device(const LoopTeam& team, RunRecord& record) {
  const Loop& loop = team.loop();
  if (!asks_for_device(loop)) return false;
  const std::optional<Unserved> failure = try_device(team, record);
  if (!failure) return true;
  // Only what the device lacks is an error. The rest lies with the loop's data.
  if (failure->lack != Lack::none && offload_policy_is("mandatory")) {
    fatal("OMP_TARGET_OFFLOAD is mandatory, but the loop at " + location(loop.site->file, loop.site->line) +
          " cannot run on the device: " + failure->reason);
  }
  warn_of_host(loop, failure->reason);
  record.reason.clear();
  record.explain("on the host, because ", failure->reason);
  return false;
}

const Executor kDevice = {[](const LoopTeam& team, RunRecord& record) {
  return run_on_device(team, record) || run_on_host(team, record);
}};

}  // namespace quartet::detail
