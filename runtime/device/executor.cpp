// Decides whether a run of a forall goes to the device, and says so where the host takes it over.
#include "runtime/engine/executor.h"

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

bool is_asked_for(const DeviceTask& task) {
  if (task.request == device::Request::clause) return true;
  const Target preferred = preferred_target();
  return preferred == Target::automatic ? task.request == device::Request::option
                                        : preferred == Target::device;
}

// Weighing the rows reads their bounds and lists, before any plan can tell where those lie.
void bring_row_arrays_home(const Loop& loop, Residency& residency) {
  for_each_access(accesses_where(loop, is_read_ahead), [&](int id) {
    const Access& access = loop.accesses[id];
    if (access.kind != Access::Kind::indirect) return residency.bring_home(described_extent(loop, access));
    if (access.role == Role::values || access.is_at_entry) return;
    const auto last = static_cast<Address>(std::max({loop.rows.first, loop.rows.last(), 0L}));
    residency.bring_home({access.base, access.base + (last + 1) * access.width});
  });
}

// Once for each reason, however many loops and runs it holds for.
void warn_of_host(const Site& site, const std::string& reason) {
  static std::mutex mutex;
  static std::set<std::string>& given = *new std::set<std::string>;
  std::string kind = reason;
  std::erase_if(kind, [](unsigned char letter) { return std::isdigit(letter); });
  const std::scoped_lock lock(mutex);
  if (!given.insert(kind).second) return;
  std::fprintf(stderr, "quartet: warning: the loop at %s runs on the host, not on a GPU, because %s\n",
               location(site.file, site.line).c_str(), reason.c_str());
}

// Only what the device lacks is an error under OMP_TARGET_OFFLOAD=mandatory. The rest lies with the loop's
// data.
bool leave_to_host(const LoopTeam& team, RunRecord& record, const Unserved& failure) {
  const Loop& loop = team.loop();
  if (failure.lack != Lack::none && offload_policy_is("mandatory")) {
    fatal("OMP_TARGET_OFFLOAD is mandatory, but the loop at " + location(loop.site->file, loop.site->line) +
          " cannot run on the device: " + failure.reason);
  }
  if (loop.device->driver->is_gpu && !offload_policy_is("disabled")) warn_of_host(*loop.site, failure.reason);
  record.reason.clear();
  record.explain("on the host, because ", failure.reason);
  return run_on_host(team, record);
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
  if (Residency* const residency = Residency::present()) bring_row_arrays_home(loop, *residency);
  run_on_open_device(team, record);
  return std::nullopt;
} catch (const Unserved& failure) {
  return failure;
} catch (const std::bad_alloc&) {
  return Unserved{"the host has too little memory to prepare the transfers", Lack::memory};
}

bool run_on_device(const LoopTeam& team, RunRecord& record) {
  if (!is_asked_for(*team.loop().device)) return run_on_host(team, record);
  const std::optional<Unserved> failure = try_device(team, record);
  return !failure || leave_to_host(team, record, *failure);
}

}  // namespace

const Executor kDevice = {run_on_device};

}  // namespace quartet::detail
