// Decides whether a run of a forall goes to the device, and carries it out.
#include <array>
#include <cstring>
#include <new>

#include "quartet/generated.h"
#include "runtime/device/binding.h"
#include "runtime/engine/executor.h"
#include "runtime/engine/run.h"
#include "runtime/formats/survey.h"
#include "runtime/simd/semiring.h"
#include "runtime/support/fatal.h"

namespace quartet::detail {
namespace {

using Task = device::SlicedMatrix::Task;

// A matrix that changes more often than this is better sent as it is than packed again.
constexpr long kRunsWorthSlices = 4;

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

class DeviceRun {
 public:
  DeviceRun(const LoopTeam& team, RunRecord& record) : run_(team, record, Run::Plans::on_device) {}

  // Throws Unserved, with nothing changed.
  void execute() {
    if (!run_.dependences.permits({.parallel = true, .reads_ahead = !loop_.is_ordered, .any_row_order = true},
                                  job_.partition)) {
      throw Unserved{std::string("one row may write an element of '") +
                     loop_.accesses[run_.dependences.culprit().write].name + "' that another uses"};
    }
    KeptOnDevice unplanned;
    KeptOnDevice& kept = run_.site_plan != nullptr ? planned() : unplanned;
    kept.begin_run(run_.site_plan != nullptr ? run_.plan->version() : 0);
    for (;;) {
      try {
        return run_with(kept);
      } catch (const Unserved& failure) {
        if (failure.lacks_memory && release_device_copies()) continue;
        if (failure.lacks_memory) kept.give_up(failure);
        throw;
      }
    }
  }

 private:
  KeptOnDevice& planned() const {
    std::shared_ptr<KeptOnDevice>& kept = run_.plan->on_device();
    if (!kept) kept = std::make_shared<KeptOnDevice>();
    return *kept;
  }

  // Null if the body should run its own entry loops.
  const SlicedCopy* choose_slices(KeptOnDevice& kept) const {
    RunRecord& record = job_.record;
    if (loop_.product.kind == ProductForm::Kind::none || loop_.is_ordered) return nullptr;
    const char* const asked = run_.hints.format;
    const bool wants_csr = run_.hints.wants_csr();
    if (asked != nullptr && !wants_csr)
      record.explain(asked, " is a format of the host, so the device is left on auto");
    if (task_.runs_in_place) {
      if (wants_csr) return nullptr;
      const bool will_be_reused = run_.hints.is_held() || Residency::present() != nullptr;
      const bool is_repaid = run_.site_plan != nullptr &&
                             (kept.has_current_slices() || (will_be_reused && run_.plan->version() == 1) ||
                              run_.plan->runs_in_all() >= kRunsWorthSlices);
      if (!is_repaid) {
        record.explain(run_.site_plan == nullptr
                           ? "no plan keeps the matrix on the device"
                           : "too few runs since the matrix last changed to repay slices");
        return nullptr;
      }
    }
    const SlicedCopy* const slices = kept.slices(job_);
    if (slices == nullptr && !task_.runs_in_place) throw Unserved{kept.obstacle()};
    if (slices == nullptr) record.explain(kept.obstacle());
    return slices;
  }

  void run_with(KeptOnDevice& kept) {
    const SlicedCopy* const slices = choose_slices(kept);
    const bool scatters = loop_.product.kind == ProductForm::Kind::scatter;
    Binding binding(job_, run_.dependences.footprint(), run_.site_plan != nullptr ? &kept : nullptr,
                    slices != nullptr && (task_.always_folds || scatters));
    words_ = binding.words();
    if (slices != nullptr) {
      if (slices->pieces() > 0) launch(slices->row_slices(), slices->pieces(), slices->matrix(), Task::store);
      if (settings().check) check(*slices);
      if (scatters && !task_.always_folds) require_foldable(*slices);
    }

    const long items =
        slices != nullptr ? slices->row_slices() : (loop_.rows.count + device::kLanes - 1) / device::kLanes;
    device::Launch last = plan_launch(0, items);
    last.matrix = slices != nullptr ? &slices->matrix() : nullptr;
    task_.launch(last);
    if (task_.totals > 0) {
      const TransferTimer timer(*loop_.site, job_.record.plan, task_.result_bytes);
      task_.collect(Device::get().results());
    }
    binding.finish();

    RunRecord& record = job_.record;
    record.on_device = true;
    record.threads = Device::get().threads_of(last);
    record.bytes = binding.device_bytes() + (slices != nullptr ? slices->bytes() : 0);
    if (slices != nullptr) record.format = "slices";
  }

  device::Launch plan_launch(long first_item, long items) const {
    device::Launch launch = Device::get().plan_launch(task_, items, run_.team.threads());
    launch.grid.first_item = first_item;
    launch.grid.rows = loop_.rows.count;
    launch.grid.first_counter = loop_.rows.first;
    launch.grid.step = loop_.rows.step;
    launch.inputs = words_;
    return launch;
  }

  void launch(long first_slice, long slices, device::SlicedMatrix matrix, Task task) const {
    device::Launch planned = plan_launch(first_slice, slices);
    matrix.task = task;
    planned.matrix = &matrix;
    task_.launch(planned);
  }

  void require_foldable(const SlicedCopy& slices) const {
    device::Word failed = 0;
    std::memcpy(Device::get().results(), &failed, sizeof failed);
    launch(0, slices.row_slices(), slices.matrix(), Task::trial);
    std::memcpy(&failed, Device::get().results(), sizeof failed);
    if (failed != 0) throw Unserved{"a NaN or a zero makes the order of terms matter"};
  }

  // QUARTET_CHECK: the host combines each row's entries too.
  void check(const SlicedCopy& slices) const {
    if (Residency* const residency = Residency::present()) residency->bring_home(kAnywhere);
    const Checker checker(loop_, job_.partition, run_.team);
    simd::visit_scalar(loop_.product.scalar, [&]<class T>(T /*zero*/) {
      std::vector<T> sums(slices.rows());
      const DeviceMemory on_device(sums.size() * sizeof(T));
      device::SlicedMatrix matrix = slices.matrix();
      matrix.sums = on_device.address();
      launch(0, slices.row_slices(), matrix, Task::store);
      Device::get().download(sums.data(), on_device.address(), on_device.bytes(),
                             {loop_.site, job_.record.plan});
      for (long row = 0; row < slices.rows(); ++row) checker.compare(row, sums[row]);
    });
  }

  Run run_;
  const Loop& loop_ = run_.loop;
  const Job& job_ = run_.job;
  DeviceTask& task_ = *loop_.device;
  const device::Word* words_ = nullptr;
};

// Only what the device lacks is an error under OMP_TARGET_OFFLOAD=mandatory. The rest lies with the loop's
// data.
bool leave_to_host(const LoopTeam& team, RunRecord& record, const std::string& reason, bool is_lacking) {
  const Loop& loop = team.loop();
  if (is_lacking && offload_policy_is("mandatory")) {
    fatal("OMP_TARGET_OFFLOAD is mandatory, but the loop at " + location(loop.site->file, loop.site->line) +
          " cannot run on the device: " + reason);
  }
  record.reason.clear();
  record.explain("on the host, because ", reason);
  return run_on_host(team, record);
}

bool run_on_device(const LoopTeam& team, RunRecord& record) {
  const Loop& loop = team.loop();
  const DeviceTask& task = *loop.device;
  if (!is_asked_for(task)) return run_on_host(team, record);
  if (!team.members().empty() || LoopTeam::is_working())
    return leave_to_host(team, record, "a team of its threads runs the loop", false);
  if (loop.caller.modes != simd::FloatModes())
    return leave_to_host(team, record, "a device has only the default floating-point modes", false);
  std::string why_not;
  Device* const device = Device::open(*task.driver, why_not);
  if (device == nullptr) return leave_to_host(team, record, why_not, !offload_policy_is("disabled"));

  try {
    const std::scoped_lock turn(device->turn());
    if (Residency* const residency = Residency::present()) bring_row_arrays_home(loop, *residency);
    DeviceRun(team, record).execute();
    return true;
  } catch (const Unserved& failure) {
    return leave_to_host(team, record, failure.reason, failure.lacks_memory);
  } catch (const std::bad_alloc&) {
    return leave_to_host(team, record, "the host has too little memory to prepare the transfers", true);
  }
}

}  // namespace

const Executor kDevice = {run_on_device};

}  // namespace quartet::detail
