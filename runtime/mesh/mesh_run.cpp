#include "runtime/mesh/mesh_run.h"

#include <algorithm>
#include <array>
#include <complex>

#include "runtime/distributions/distribution.h"
#include "runtime/plans/plan_table.h"
#include "runtime/threads/scatter.h"

namespace quartet::detail {
namespace {

// As the user names it.
Distribution as_asked(const Loop& loop, const Distribution& dealt) {
  return loop.mesh != nullptr && loop.mesh->is_column_compressed ? distributions::transposed(dealt) : dealt;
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
  MeshRun(const Job& job, const LoopTeam& team, const Layout& layout)
      : job_(job), loop_(job.loop), team_(team), layout_(&layout) {}

  // The statements around the entry loop run once for each row, in the usual strips and in their order.
  void run_gather(const LocalProducts& products, const Checker* checker) const {
    team_.reset_partials(0, part_count(job_.partition));
    team_.run_body([&](const LoopTeam::Worker& worker) {
      if (products.aligns_source()) {
        for (int column = 0; column < products.columns().processors(); ++column)
          products.align_source(loop_.product, column, worker.processor(), worker.count());
        worker.wait_for_others();
      }
      worker.for_own_parts(products.processors(),
                           [&](int processor) { products.multiply(loop_, processor); });
      worker.wait_for_others();
      worker.for_own_parts(part_count(job_.partition), [&](int part) {
        alignas(std::complex<double>) std::array<std::byte, kMeshStripRows * sizeof(std::complex<double>)>
            results;  // NOLINT(*-member-init)
        const Range rows = rows_of(job_.partition, part);
        for (long first = rows.first; first < rows.end; first += kMeshStripRows) {
          const Range strip{first, std::min(rows.end, first + kMeshStripRows)};
          products.combine(strip, results.data());
          worker.run_strip(part, strip, results.data(), checker);
        }
      });
    });
  }

  // A *unit* is a mesh row, whose processors take turns, or one processor where they need not. Returns the
  // threads used.
  int run_statements(Footprint& footprint) const {
    const OnMesh* const mesh = loop_.mesh;
    const auto mesh_rows = layout_->mesh_rows();
    const bool is_apart = mesh != nullptr && mesh->needs_no_turns && !mesh_rows.front().blocks().empty();
    const long units_in_row = is_apart ? std::ssize(mesh_rows.front().blocks()) : 1;
    const long units = std::ssize(mesh_rows) * units_in_row;
    const bool is_by_row = mesh != nullptr && mesh->has_part_for_each_row;
    int parts = loop_.scatter_count > 0 && is_by_row
                    ? 1
                    : static_cast<int>(std::min<long>(units, job_.team.threads()));
    if (!provide_whole_scatter_buffers(loop_, footprint, job_.partition, job_.team, parts, job_.work))
      parts = 1;
    team_.reset_partials(0, is_by_row ? static_cast<int>(loop_.rows.count) : parts);
    team_.at_most(parts).run_body([&](const LoopTeam::Worker& worker) {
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
    return parts;
  }

 private:
  void run_unit(const LoopTeam::Worker& worker, int part, const LocalRows& rows,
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
                         (loop_.rows.step < 0 ? count - 1 : 0);
      worker.run_rows(part, {start, start + count});
    }
  }

  const Job& job_;
  const Loop& loop_;
  const LoopTeam& team_;
  const Layout* layout_;
};

}  // namespace

Reorderings reorderings_on_mesh(const Loop& loop, bool is_parallel) {
  if (loop.is_gather()) return {.parallel = is_parallel, .reads_ahead = true};
  const OnMesh* const mesh = loop.mesh;
  return {.parallel = true,
          .any_row_order = true,
          .any_entry_order = mesh != nullptr && (mesh->splits_entries || mesh->interchanges_entries)};
}

std::shared_ptr<const Layout> find_layout(const Job& job, Plan* plan, const Strategy& strategy) {
  if (plan != nullptr && plan->of_site(*job.loop.site).layout) return plan->of_site(*job.loop.site).layout;
  const PackTimer timer(job.record);
  auto layout = std::make_shared<Layout>(job, strategy.distribution, strategy.format,
                                         plan != nullptr ? make_room(0) : settings().plan_bytes);
  if (plan != nullptr) plan->keep_layout(job, layout, layout->bytes());
  job.record.packs += layout->obstacle() == nullptr ? 1 : 0;
  return layout;
}

void run_on_mesh(const Job& job, const LoopTeam& team, const Strategy& strategy, Footprint& footprint,
                 const Checker* checker) {
  const MeshRun run(job, team, *strategy.layout);
  if (const LocalProducts* products = strategy.layout->products()) {
    run.run_gather(*products, checker);
    job.record.threads = team.threads();
  } else {
    job.record.threads = run.run_statements(footprint);
  }
  record_mesh(job.record, job.loop, strategy);
}

void explain_mesh(RunRecord& record, const Loop& loop, const MeshChoice& choice) {
  const Mesh mesh = as_asked(loop, choice.distribution).mesh;
  record.explain(loop.mesh != nullptr && loop.mesh->is_column_compressed ? "BCS" : "BRS", " on a ",
                 std::to_string(mesh.rows), " x ", std::to_string(mesh.columns), " mesh: ", choice.reason);
}

void record_mesh(RunRecord& record, const Loop& loop, const Strategy& strategy) {
  if (!reporting()) return;
  const bool is_dense = loop.site->shape == Shape::dense;
  record.format = strategy.format != nullptr ? strategy.format->name : is_dense ? "dense" : "csr";
  record.enumeration = kEnumerationNames[static_cast<int>(method_used(loop, *strategy.layout))];
  record.distribution = distributions::name_of(as_asked(loop, strategy.distribution));
  record.bytes = std::max(record.bytes, strategy.layout->bytes());
}

}  // namespace quartet::detail
