// Decides whether a run of a forall goes to the device, and carries it out.
#include <array>
#include <cstring>
#include <new>

#include "quartet/generated.h"
#include "runtime/device/binding.h"
#include "runtime/device/rows_apart.h"
#include "runtime/formats/survey.h"
#include "runtime/plans/check.h"
#include "runtime/plans/plan_table.h"
#include "runtime/simd/semiring.h"
#include "runtime/support/fatal.h"
#include "runtime/threads/crew.h"
#include "runtime/threads/partition.h"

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

bool is_read_ahead(const Access& access) {
  return access.role != Role::none || (access.is(Access::kSteers) && !access.is(Access::kPerColumn));
}

// Weighing the rows reads their bounds and lists, before any plan can tell where those lie.
void bring_row_arrays_home(const Loop& loop, Residency& residency) {
  for_each_access(accesses_where(loop, is_read_ahead), [&](int id) {
    const Access& access = loop.accesses[id];
    if (access.kind != Access::Kind::walked) return residency.bring_home(described_extent(loop, access));
    if (access.role == Role::values || access.is(Access::kByEntry)) return;
    const auto last = static_cast<Address>(std::max({loop.rows.first(), loop.rows.last(), 0L}));
    residency.bring_home({access.base, access.base + (last + 1) * access.width});
  });
}

class DeviceRun {
 public:
  DeviceRun(Loop& loop, const Team& team, RunRecord& record)
      : loop_(loop),
        task_(*loop.device),
        work_(estimate_work(loop)),
        team_(team.at_most(useful_threads(work_, team.threads()))),
        cuts_(cut_rows(loop, team_.threads(), std::pmr::get_default_resource())),
        job_{loop, cuts_, team_, work_, record},
        hints_(find_hints(job_)),
        plan_(borrow_plan(job_, hints_)),
        memory_(begin_plan()),
        referee_(loop, work_, memory_, std::pmr::get_default_resource()) {}

  // Throws Unserved, with nothing changed.
  void execute() {
    if (const std::optional<Hazard> conflict = conflict_between_rows(job_, referee_, memory_)) {
      throw Unserved{std::string("one row may write an element of '") + loop_.accesses[conflict->write].name +
                     "' that another uses"};
    }
    KeptOnDevice unplanned;
    KeptOnDevice& kept = memory_ != nullptr ? planned() : unplanned;
    kept.begin_run(memory_ != nullptr ? plan_->version() : 0);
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
  // The plan compares the host's bytes, and a loop on the device may have written the matrix.
  OverlapMemory* begin_plan() {
    Residency* const residency = Residency::present();
    if (plan_) {
      if (residency != nullptr)
        plan_->for_each_cover([&](const Cover& cover) { residency->bring_home(cover.hull()); });
      if (residency != nullptr && !plan_->is_inspected()) bring_walked_arrays_home(*residency);
      plan_->begin_run(job_, hints_);
    }
    if (residency != nullptr && (!plan_ || !plan_->is_inspected())) bring_walked_arrays_home(*residency);
    Plan::SiteMemory* const memory = plan_ ? plan_->memory_for(job_, true) : nullptr;
    return memory != nullptr ? &memory->overlap : nullptr;
  }

  // Where nothing gives the extent of one of them, it may be anywhere.
  void bring_walked_arrays_home(Residency& residency) const {
    for_each_access(accesses_where(loop_, is_read_ahead),
                    [&](int id) { residency.bring_home(described_extent(loop_, loop_.accesses[id])); });
  }

  KeptOnDevice& planned() const {
    std::shared_ptr<KeptOnDevice>& kept = plan_->on_device();
    if (!kept) kept = std::make_shared<KeptOnDevice>();
    return *kept;
  }

  // Null if the body should run its own entry loops.
  const SlicedCopy* choose_slices(KeptOnDevice& kept) const {
    RunRecord& record = job_.record;
    if (loop_.product.kind == ProductForm::Kind::none || loop_.ordered) return nullptr;
    const char* const asked = hints_.format;
    const bool wants_csr = asked != nullptr && std::string_view(asked) == "csr";
    if (asked != nullptr && !wants_csr)
      record.explain(asked, " is a format of the host, so the device is left on auto");
    if (task_.runs_in_place) {
      if (wants_csr) return nullptr;
      const bool will_be_reused = hints_.is_held() || Residency::present() != nullptr;
      const bool is_repaid =
          memory_ != nullptr && (kept.has_current_slices() || (will_be_reused && plan_->version() == 1) ||
                                 plan_->runs_in_all() >= kRunsWorthSlices);
      if (!is_repaid) {
        record.explain(memory_ == nullptr ? "no plan keeps the matrix on the device"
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
    const bool scatters = loop_.product.kind == ProductForm::Kind::transposed;
    Binding binding(job_, referee_.footprint(), memory_ != nullptr ? &kept : nullptr,
                    slices != nullptr && (task_.always_folds || scatters));
    words_ = binding.words();
    if (slices != nullptr) {
      if (slices->pieces() > 0) launch(slices->row_slices(), slices->pieces(), slices->matrix(), Task::store);
      if (settings().check) check(*slices);
      if (scatters && !task_.always_folds) require_foldable(*slices);
    }

    const long items =
        slices != nullptr ? slices->row_slices() : (loop_.rows.count() + device::kLanes - 1) / device::kLanes;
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
    device::Launch launch = Device::get().plan_launch(task_, items, team_.threads());
    launch.grid.first_item = first_item;
    launch.grid.rows = loop_.rows.count();
    launch.grid.first_counter = loop_.rows.first();
    launch.grid.step = loop_.rows.step();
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
    const Checker checker(loop_, cuts_, team_);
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

  Loop& loop_;
  DeviceTask& task_;
  long work_;
  Team team_;
  std::pmr::vector<long> cuts_;
  Job job_;
  Hints hints_;
  BorrowedPlan plan_;
  OverlapMemory* memory_;
  Referee referee_;
  const device::Word* words_ = nullptr;
};

// Only what the device lacks is an error under OMP_TARGET_OFFLOAD=mandatory. The rest lies with the loop's
// data.
bool leave_to_host(const Loop& loop, RunRecord& record, const std::string& reason, bool is_lacking) {
  if (is_lacking && offload_policy_is("mandatory")) {
    fatal("OMP_TARGET_OFFLOAD is mandatory, but the loop at " + location(loop.site->file, loop.site->line) +
          " cannot run on the device: " + reason);
  }
  record.reason.clear();
  record.explain("on the host, because ", reason);
  return false;
}

}  // namespace

bool run_on_device(Loop& loop, const Crew& crew, RunRecord& record) {
  const DeviceTask& task = *loop.device;
  if (!is_asked_for(task)) return false;
  if (loop.meeting != nullptr || Crew::is_working())
    return leave_to_host(loop, record, "a team of its threads runs the loop", false);
  if (loop.float_modes != 0)
    return leave_to_host(loop, record, "a device has only the default floating-point modes", false);
  std::string why_not;
  Device* const device = Device::open(*task.driver, why_not);
  if (device == nullptr) return leave_to_host(loop, record, why_not, !offload_policy_is("disabled"));

  const std::scoped_lock turn(device->turn());
  if (Residency* const residency = Residency::present()) bring_row_arrays_home(loop, *residency);
  try {
    DeviceRun(loop, crew.team(), record).execute();
    return true;
  } catch (const Unserved& failure) {
    return leave_to_host(loop, record, failure.reason, failure.lacks_memory);
  } catch (const std::bad_alloc&) {
    return leave_to_host(loop, record, "the host has too little memory to prepare the transfers", true);
  }
}

}  // namespace quartet::detail
