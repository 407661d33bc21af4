#include "runtime/mesh/mesh_run.h"

#include <algorithm>
#include <array>
#include <complex>

#include "runtime/distributions/distribution.h"
#include "runtime/mesh/layout.h"
#include "runtime/mesh/row_order.h"
#include "runtime/plans/plan_table.h"
#include "runtime/threads/scatter.h"

namespace quartet::detail {
namespace {

bool has_partial(const Loop& loop, bool (*wanted)(Partial::Kind)) {
  for (const Partial* partial = loop.partials; partial != nullptr; partial = partial->next) {
    if (wanted(partial->kind)) return true;
  }
  return false;
}

// `auto` and `full` test each dimension. A local CRS of a partial range is a sparse table with its indices
// applied.
Enumeration method_used(const Loop& loop, const Layout& layout) {
  using enum Enumeration;
  if (loop.mesh == nullptr) return layout.products() != nullptr ? full : local;
  if (loop.mesh->enumeration != automatic && loop.mesh->enumeration != full) return loop.mesh->enumeration;
  const auto [loff, roff, stride] = layout.section();
  const distributions::MeshRow& front = layout.mesh_rows().front();
  const bool has_full_entries = front.blocks().empty() || (loff == 0 && roff == 1 && stride == 1);
  if (front.rows().is_full()) return has_full_entries ? full : sparse_table;
  return has_full_entries ? dense_table : tables;
}

class MeshRun {
 public:
  MeshRun(const MeshJob& mesh_job, const MeshChoice& choice)
      : mesh_job_(mesh_job),
        job_(mesh_job.job),
        loop_(job_.loop),
        crew_(mesh_job.crew),
        choice_(choice),
        layout_(find_layout()) {}

  bool execute() {
    if (layout_->obstacle() != nullptr) return decline(layout_->obstacle());
    if (const LocalProducts* products = layout_->products()) {
      run_gather(*products);
    } else if (!run_statements()) {
      return false;
    }
    record();
    return true;
  }

 private:
  std::shared_ptr<Layout> find_layout() const {
    Plan* const plan = mesh_job_.plan;
    if (plan != nullptr && plan->memory_of(*loop_.site).layout) return plan->memory_of(*loop_.site).layout;
    const PackTimer timer(job_.record);
    auto layout = std::make_shared<Layout>(job_, choice_.distribution, mesh_job_.format,
                                           plan != nullptr ? make_room(0) : settings().plan_bytes);
    if (plan != nullptr) plan->keep_layout(job_, layout, layout->bytes());
    job_.record.packs += layout->obstacle() == nullptr ? 1 : 0;
    return layout;
  }

  bool decline(const char* reason) const {
    job_.record.explain("left on auto, because ", reason);
    return false;
  }

  // The statements around the entry loop run once for each row, in the usual strips and in their order.
  void run_gather(const LocalProducts& products) const {
    crew_.reset_partials(0, part_count(job_.cuts));
    crew_.run([&](const Crew::Worker& worker) {
      if (products.aligns_source()) {
        for (int column = 0; column < products.columns().processors(); ++column)
          products.align_source(loop_.product, column, worker.processor(), worker.count());
        worker.wait_for_others();
      }
      worker.for_own_parts(products.processors(),
                           [&](int processor) { products.multiply(loop_, processor); });
      worker.wait_for_others();
      worker.for_own_parts(part_count(job_.cuts), [&](int part) {
        alignas(std::complex<double>) std::array<std::byte, kMeshStripRows * sizeof(std::complex<double>)>
            results;  // NOLINT(*-member-init)
        const Range rows = rows_of(job_.cuts, part);
        for (long first = rows.first; first < rows.end; first += kMeshStripRows) {
          const Range strip{first, std::min(rows.end, first + kMeshStripRows)};
          products.combine(strip, results.data());
          worker.run_strip(part, strip, results.data(), mesh_job_.checker);
        }
      });
    });
  }

  bool order_is_free() const {
    const OnMesh* const mesh = loop_.mesh;
    if (mesh == nullptr && (loop_.ordered || has_partial(loop_, [](Partial::Kind kind) {
                              return kind != Partial::Kind::any_order;
                            }))) {
      return false;
    }
    const Digest placement = placement_of(loop_, 0);
    if (layout_->cleared_placement == placement) return true;
    const bool reorders_entries = mesh != nullptr && (mesh->splits_entries || mesh->interchanges_entries);
    if (!any_order_will_do(loop_, reorders_entries, mesh_job_.referee, job_.cuts, job_.team)) return false;
    layout_->cleared_placement = placement;
    return true;
  }

  // A *unit* is a mesh row, whose processors take turns, or one processor where they need not.
  bool run_statements() {
    if (!order_is_free()) return decline("the order of its rows or entries may matter");
    const OnMesh* const mesh = loop_.mesh;
    const auto mesh_rows = layout_->mesh_rows();
    const bool is_apart = mesh != nullptr && mesh->needs_no_turns && !mesh_rows.front().blocks().empty();
    const long units_in_row = is_apart ? choice_.distribution.mesh.columns : 1;
    const long units = std::ssize(mesh_rows) * units_in_row;
    const bool is_by_row = mesh != nullptr && mesh->has_part_for_each_row;
    const bool scatters =
        has_partial(loop_, [](Partial::Kind kind) { return kind == Partial::Kind::scatter; });

    int parts = scatters && is_by_row ? 1 : static_cast<int>(std::min<long>(units, job_.team.threads()));
    if (!provide_whole_scatter_buffers(loop_, mesh_job_.referee.footprint(), job_.cuts, job_.team, parts,
                                       job_.work))
      parts = 1;
    threads_ = parts;
    crew_.reset_partials(0, is_by_row ? static_cast<int>(loop_.rows.count()) : parts);
    crew_.at_most(parts).run([&](const Crew::Worker& worker) {
      worker.for_own_parts(parts, [&](int part) {
        clear_scatter_buffers(loop_, part);
        const Range own = share_of(units, part, parts);
        for (long unit = own.first; unit < own.end; ++unit) {
          const distributions::MeshRow& row = mesh_rows[unit / units_in_row];
          run_unit(worker, part, row.rows(),
                   is_apart ? row.blocks().subspan(unit % units_in_row, 1) : row.blocks());
        }
      });
    });
    return true;
  }

  void run_unit(const Crew::Worker& worker, int part, const LocalRows& rows,
                std::span<const LocalBlock> blocks) const {
    const Processor processor{
        rows, layout_->section(), blocks.data(), blocks.data() + blocks.size(), nullptr, nullptr, loop_.rows,
        part, loop_.first_ordinal};
    if (loop_.mesh != nullptr) return worker.loop().mesh->run(processor);
    // A loop that was translated with no enumeration runs each course as a strip.
    for (long course = 0; course < rows.courses(); ++course) {
      const auto [first, last] = rows.offsets(course);
      if (first > last) continue;
      const long count = (last - first) / rows.triplet.stride + 1;
      const long start = processor.ordinal(rows.global(course, first)) - loop_.first_ordinal -
                         (loop_.rows.step() < 0 ? count - 1 : 0);
      worker.run_rows(part, {start, start + count});
    }
  }

  void record() const {
    RunRecord& record = job_.record;
    record.threads = threads_;
    record_mesh(record, loop_, *layout_, choice_, mesh_job_.format);
    if (mesh_job_.plan == nullptr) record.explain("dealt out for each run, as no plan keeps the descriptors");
  }

  const MeshJob& mesh_job_;
  const Job& job_;
  const Loop& loop_;
  const Crew& crew_;
  const MeshChoice& choice_;
  std::shared_ptr<Layout> layout_;
  int threads_ = job_.team.threads();
};

}  // namespace

void record_mesh(RunRecord& record, const Loop& loop, const Layout& layout, const MeshChoice& choice,
                 const formats::Format* format) {
  if (!reporting()) return;
  const bool is_transposed = loop.mesh != nullptr && loop.mesh->is_column_compressed;
  const Distribution used =
      is_transposed ? distributions::transposed(choice.distribution) : choice.distribution;
  record.format = format != nullptr ? format->name : loop.site->shape == Shape::dense ? "dense" : "csr";
  record.enumeration = kEnumerationNames[static_cast<int>(method_used(loop, layout))];
  record.distribution = distributions::name_of(used);
  record.bytes = std::max(record.bytes, layout.bytes());
  record.explain(is_transposed ? "BCS" : "BRS", " on a ", std::to_string(used.mesh.rows), " x ",
                 std::to_string(used.mesh.columns), " mesh: ", choice.reason);
}

bool run_on_mesh(const MeshJob& mesh_job, const MeshChoice& choice) {
  return MeshRun(mesh_job, choice).execute();
}

}  // namespace quartet::detail
