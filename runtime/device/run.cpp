#include "runtime/device/run.h"

#include <cstring>

#include "quartet/generated.h"
#include "runtime/device/binding.h"
#include "runtime/device/colouring.h"
#include "runtime/device/compressed_rows.h"
#include "runtime/engine/run.h"

namespace quartet::detail {
namespace {

using Lack = Unserved::Lack;
using Task = formats::FlatMatrix::Task;

// A matrix that changes more often than this is better sent as it is than packed again.
constexpr long kRunsWorthACopy = 4;

long items_for(long rows) { return (rows + device::kLanes - 1) / device::kLanes; }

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
        if (failure.lack == Lack::memory && release_device_copies()) continue;
        if (failure.lack != Lack::none) kept.give_up(failure);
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
    const Colouring* const colouring = task_.is_coloured ? &find_colouring() : nullptr;
    const bool scatters = loop_.product.kind == ProductForm::Kind::scatter;
    // The check reads the host's vectors. Fetching them later would undo the binding's note of what is
    // written.
    if (copy != nullptr && settings().check && device_placements() != nullptr)
      device_placements()->bring_home(kAnywhere);
    Binding binding(job_, run_.dependences.footprint(), run_.site_plan != nullptr ? &kept : nullptr,
                    copy != nullptr && (task_.always_folds || scatters));
    words_ = binding.words();
    if (copy != nullptr) {
      if (copy->flat().sources > 0) fetch_sources(copy->flat());
      if (copy->flat().pieces > 0)
        launch(copy->flat().items, copy->flat().pieces, copy->flat().matrix, Task::store);
      if (settings().check) check(*copy);
      if (scatters && !task_.always_folds) require_foldable(*copy);
    }

    device::Launch last = describe(0, items_for(loop_.rows.count));
    if (copy != nullptr) {
      last = launch(0, copy->flat().items, copy->flat().matrix, Task::run);
    } else if (colouring != nullptr) {
      launch_colours(*colouring, last);
    } else {
      launch_in_place(binding, last);
    }
    // Otherwise the host goes on to the next loop meanwhile. A report has the kernel's own time.
    if (task_.totals > 0 || reporting()) Device::get().wait(*loop_.site);
    if (task_.totals > 0) {
      const TransferTimer timer(*loop_.site, job_.record.plan, task_.result_bytes * last.grid.teams());
      task_.collect(last.grid);
    }
    binding.finish();

    RunRecord& record = job_.record;
    record.on_device = true;
    record.threads = Device::get().threads_of(last);
    record.bytes = binding.device_bytes() + (copy != nullptr ? copy->bytes() : 0) +
                   (colouring != nullptr ? colouring->bytes() : 0);
    if (copy != nullptr) record.format = copy->format().name;
  }

  const Colouring& find_colouring() {
    if (run_.site_plan == nullptr) throw Unserved{"no plan keeps the order of its updates"};
    Colouring::require_apart(job_, run_.dependences.footprint());
    std::shared_ptr<const Colouring>& kept = run_.site_plan->colouring;
    if (!kept && run_.plan->version() > 1 && run_.plan->runs_of_pattern() < kRunsWorthACopy)
      throw Unserved{"its pattern changes too often to repay colouring its rows"};
    if (!kept) kept = std::make_shared<Colouring>(job_, run_.dependences.footprint());
    if (kept->colours().empty()) throw Unserved{"too many of its rows update the same elements"};
    return *kept;
  }

  device::Launch describe(long first_item, long items) const {
    device::Launch launch = {};
    launch.grid.first_item = first_item;
    launch.grid.items = items;
    launch.grid.rows = loop_.rows.count;
    launch.grid.first_ordinal = loop_.first_ordinal;
    launch.grid.first_counter = loop_.rows.first;
    launch.grid.step = loop_.rows.step;
    launch.inputs = words_;
    return launch;
  }

  void queue(device::Launch& launch) const { Device::get().launch(task_, launch, run_.team.threads()); }

  device::Launch launch(long first_item, long items, formats::FlatMatrix matrix, Task task) const {
    device::Launch launch = describe(first_item, items);
    matrix.task = task;
    launch.matrix = &matrix;
    queue(launch);
    launch.matrix = nullptr;
    return launch;
  }

  void fetch_sources(const formats::FlatCopy& flat) const {
    job_.record.explain("its hot columns come first");
    formats::FlatMatrix matrix = flat.matrix;
    matrix.task = Task::fetch;
    device::Launch launch = describe(0, items_for(flat.sources));
    launch.grid.rows = flat.sources;
    launch.matrix = &matrix;
    queue(launch);
  }

  void launch_colours(const Colouring& colouring, device::Launch& launch) const {
    const device::Colours on_device = colouring.on_device();
    const std::vector<long>& starts = colouring.colours();
    launch.colours = &on_device;
    for (std::size_t colour = 0; colour + 1 < starts.size(); ++colour) {
      launch.grid.first_item = starts[colour];
      launch.grid.items = starts[colour + 1] - starts[colour];
      launch.grid.continues = colour > 0;
      queue(launch);
    }
    launch.colours = nullptr;
    if (reporting()) job_.record.explain("its rows run in ", std::to_string(starts.size() - 1), " colours");
  }

  void launch_in_place(const Binding& binding, device::Launch& launch) const {
    const std::optional<device::CompressedRows> rows = compressed_rows(job_, binding);
    if (rows) {
      launch.rows = &*rows;
      launch.grid.items = items_for(loop_.rows.count << rows->lane_bits);
      if (reporting()) job_.record.explain("each row has ", std::to_string(1 << rows->lane_bits), " lanes");
    }
    queue(launch);
    launch.rows = nullptr;
  }

  void require_foldable(const DeviceCopy& copy) const {
    device::Word failed = 0;
    std::byte* const verdict = Device::get().results(sizeof failed);
    std::memcpy(verdict, &failed, sizeof failed);
    launch(0, copy.flat().items, copy.flat().matrix, Task::trial);
    Device::get().wait(*loop_.site);
    std::memcpy(&failed, verdict, sizeof failed);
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

}  // namespace

void run_on_open_device(const LoopTeam& team, RunRecord& record) { DeviceRun(team, record).execute(); }

}  // namespace quartet::detail
