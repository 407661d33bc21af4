// Decides whether a run of a forall goes to the device, and carries it out.
#include <array>
#include <cstring>
#include <new>

#include "quartet/generated.h"
#include "runtime/device/binding.h"
#include "runtime/engine/executor.h"
#include "runtime/engine/run.h"
#include "runtime/support/fatal.h"

namespace quartet::detail {
namespace {

using Task = formats::FlatMatrix::Task;

// A matrix that changes more often than this is better sent as it is than packed again.
constexpr long kRunsWorthACopy = 4;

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
    if (run_.hints.wants_mesh)
      run_.record.explain("one device has no mesh, so the distribution is left on auto");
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
  const DeviceCopy* choose_copy(KeptOnDevice& kept) const {
    RunRecord& record = job_.record;
    const formats::Format* const asked = run_.hints.packed_format();
    if (loop_.product.kind == ProductForm::Kind::none || loop_.is_ordered) {
      if (asked != nullptr && loop_.site->shape == Shape::sparse)
        record.explain(asked->name, " cannot serve this loop, which is left on auto");
      return nullptr;
    }
    if (run_.hints.wants_no_copy()) {
      if (task_.runs_in_place) return nullptr;
      record.explain(run_.hints.format, " cannot serve this loop on a device, ",
                     loop_.product.kind == ProductForm::Kind::scatter
                         ? "where two rows would update one element in no fixed order"
                         : "which cannot follow the pointers of its entry loop");
    }
    // A clause is obeyed at once, and even where no plan keeps the copy.
    if (task_.runs_in_place && (asked == nullptr || loop_.site->format == nullptr)) {
      const bool will_be_reused = run_.hints.is_held() || Residency::present() != nullptr;
      const bool is_repaid = run_.site_plan != nullptr &&
                             (kept.has_current_copy() || (will_be_reused && run_.plan->version() == 1) ||
                              run_.plan->runs_in_all() >= kRunsWorthACopy);
      if (!is_repaid) {
        record.explain(run_.site_plan == nullptr
                           ? "no plan keeps the matrix on the device"
                           : "too few runs since the matrix last changed to repay a packed copy");
        return nullptr;
      }
    }
    const DeviceCopy* const copy = kept.copy(job_, asked);
    if (copy == nullptr && !task_.runs_in_place) throw Unserved{kept.obstacle()};
    if (copy == nullptr) record.explain(kept.obstacle());
    if (copy != nullptr && asked != nullptr) record.explain(asked->name, " was asked for");
    return copy;
  }

  void run_with(KeptOnDevice& kept) {
    const DeviceCopy* const copy = choose_copy(kept);
    const bool scatters = loop_.product.kind == ProductForm::Kind::scatter;
    // The check reads the host's vectors. Fetching them later would undo the binding's note of what is
    // written.
    if (copy != nullptr && settings().check && Residency::present() != nullptr)
      Residency::present()->bring_home(kAnywhere);
    Binding binding(job_, run_.dependences.footprint(), run_.site_plan != nullptr ? &kept : nullptr,
                    copy != nullptr && (task_.always_folds || scatters));
    words_ = binding.words();
    if (copy != nullptr) {
      if (copy->flat().pieces > 0)
        launch(copy->flat().items, copy->flat().pieces, copy->flat().matrix, Task::store);
      if (settings().check) check(*copy);
      if (scatters && !task_.always_folds) require_foldable(*copy);
    }

    const long items =
        copy != nullptr ? copy->flat().items : (loop_.rows.count + device::kLanes - 1) / device::kLanes;
    device::Launch last = plan_launch(0, items);
    last.matrix = copy != nullptr ? &copy->flat().matrix : nullptr;
    task_.launch(last);
    if (task_.totals > 0) {
      const TransferTimer timer(*loop_.site, job_.record.plan, task_.result_bytes);
      task_.collect(Device::get().results());
    }
    binding.finish();

    RunRecord& record = job_.record;
    record.on_device = true;
    record.threads = Device::get().threads_of(last);
    record.bytes = binding.device_bytes() + (copy != nullptr ? copy->bytes() : 0);
    if (copy != nullptr) record.format = copy->format().name;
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

  void launch(long first_item, long items, formats::FlatMatrix matrix, Task task) const {
    device::Launch planned = plan_launch(first_item, items);
    matrix.task = task;
    planned.matrix = &matrix;
    task_.launch(planned);
  }

  void require_foldable(const DeviceCopy& copy) const {
    device::Word failed = 0;
    std::memcpy(Device::get().results(), &failed, sizeof failed);
    launch(0, copy.flat().items, copy.flat().matrix, Task::trial);
    std::memcpy(&failed, Device::get().results(), sizeof failed);
    if (failed != 0) throw Unserved{"a NaN or a zero makes the order of terms matter"};
  }

  // QUARTET_CHECK: the host combines each row's entries too.
  void check(const DeviceCopy& copy) const {
    const Checker checker(loop_, job_.partition, run_.team);
    simd::visit_scalar(loop_.product.scalar, [&]<class T>(T /*zero*/) {
      std::vector<T> sums(copy.rows());
      const DeviceMemory on_device(sums.size() * sizeof(T));
      formats::FlatMatrix matrix = copy.flat().matrix;
      matrix.sums = on_device.address();
      launch(0, copy.flat().items, matrix, Task::store);
      Device::get().download(sums.data(), on_device.address(), on_device.bytes(),
                             {loop_.site, job_.record.plan});
      for (long row = 0; row < copy.rows(); ++row) checker.compare(row, sums[row]);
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
