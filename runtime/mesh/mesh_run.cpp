#include "runtime/mesh/mesh_run.h"

#include <algorithm>

#include "quartet/mesh.h"
#include "runtime/distributions/distribution.h"
#include "runtime/plans/plan_table.h"
#include "runtime/threads/scatter.h"

namespace quartet::detail {
namespace {

// `auto` and `full` test each dimension. A local CRS of a partial range is a sparse table with its indices
// applied.
Enumeration method_used(const Loop& loop, const Layout& layout) {
  using enum Enumeration;
  if (loop.mesh == nullptr) return layout.product ? full : local;
  if (loop.mesh->enumeration != automatic && loop.mesh->enumeration != full) return loop.mesh->enumeration;
  const auto [loff, roff, stride] = layout.matrices->form().section;
  const bool has_full_entries = !layout.has_entries || (loff == 0 && roff == 1 && stride == 1);
  if (loop.is_scatter() || loop.rows.count == 1 || std::labs(loop.rows.step) == 1)
    return has_full_entries ? full : sparse_table;
  return has_full_entries ? dense_table : tables;
}

// One of `count` equal stretches of the rows that are run.
LocalRows stretch_of(LocalRows rows, long stretch, long count) {
  const Range own = share_of(rows.nlr, stretch, count);
  rows.dense_table += own.first;
  rows.nlr = own.size();
  if (rows.nlr == 0) return rows;
  rows.start = rows.dense_table[0];
  rows.triplet = {rows.l2g(rows.start), rows.l2g(rows.dense_table[rows.nlr - 1]), rows.triplet.stride};
  const long earlier_courses = (rows.triplet.low - rows.first) / rows.period;
  rows.first += earlier_courses * rows.period;
  rows.skipped -= earlier_courses * rows.width;
  return rows;
}

// The threads that share a mesh row must not meet in a row, so its rows are divided into stretches.
// - If only the entries matter, each processor runs the body on its own block. It goes through the stretches
// in
//   *phases*, from a start of its own, as in Cannon's algorithm.
// - Otherwise each thread takes one stretch, and at each row goes through all the blocks.
class StatementRun {
 public:
  StatementRun(const Loop& loop, const Layout& layout, int threads)
      : loop_(loop),
        matrices_(*layout.matrices),
        width_(layout.has_entries ? matrices_.columns().processors() : 1),
        is_apart_(layout.has_entries && loop.mesh->needs_no_turns),
        stretches_(std::min(width_, threads)),
        units_in_row_(is_apart_ ? width_ : stretches_) {
    for (const int processor : matrices_.own_processors())
      blocks_.push_back(matrices_.matrix(processor).view());
  }

  long units() const { return static_cast<long>(matrices_.rows().processors()) * units_in_row_; }
  int phases() const { return is_apart_ ? stretches_ : 1; }

  void run(const LoopTeam::Worker& worker, int part, Range units, int phase) const {
    for (long unit = units.first; unit < units.end; ++unit) {
      const auto in_row = static_cast<int>(unit % units_in_row_);
      const auto first = static_cast<int>(unit / units_in_row_) * matrices_.columns().processors();
      const LocalRows rows = is_apart_
                                 ? stretch_of(matrices_.rows_of(first), (part + phase) % phases(), phases())
                                 : stretch_of(matrices_.rows_of(first), in_row, stretches_);
      const auto blocks =
          std::span(blocks_).subspan(is_apart_ ? first + in_row : first, is_apart_ ? 1 : width_);
      if (rows.nlr > 0) enumerate(worker, part, rows, blocks);
    }
  }

 private:
  void enumerate(const LoopTeam::Worker& worker, int part, const LocalRows& rows,
                 std::span<const LocalBlock> blocks) const {
    const Processor processor{rows,
                              matrices_.form().section,
                              blocks.data(),
                              blocks.data() + blocks.size(),
                              nullptr,
                              nullptr,
                              loop_.rows,
                              part,
                              loop_.first_ordinal,
                              matrices_.columns().lowest()};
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

  const Loop& loop_;
  const distributions::LocalMatrices& matrices_;
  int width_;
  bool is_apart_;
  int stretches_, units_in_row_;  // a *unit* is a processor, or else a stretch
  std::vector<LocalBlock> blocks_;
};

void add_product(const Job& job, Layout& layout, const formats::Format* format) {
  const Loop& loop = job.loop;
  const distributions::Axis &rows = layout.matrices->rows(), &columns = layout.matrices->columns();
  MeshProduct& product =
      loop.is_gather()
          ? layout.product.emplace(loop, *layout.matrices, loop.rows,
                                   std::vector(job.partition.begin(), job.partition.end()))
          : layout.product.emplace(loop, *layout.matrices, QuartetRows{rows.lowest(), 1, rows.size()},
                                   equal_partition({0, rows.size()}, job.team.threads()));
  if (loop.product.evaluate != nullptr || !columns.is_contiguous())
    product.plan_alignment(product.read_elements(), columns.indices());
  if (format != nullptr) product.pack(format, job.team);
}

}  // namespace

Reorderings reorderings_on_mesh(const Loop& loop, bool is_parallel) {
  if (loop.is_product()) return {.parallel = is_parallel, .reads_ahead = true};
  const OnMesh* const mesh = loop.mesh;
  return {.parallel = true,
          .any_row_order = true,
          .any_entry_order = mesh != nullptr && (mesh->splits_entries || mesh->interchanges_entries)};
}

std::shared_ptr<const Layout> find_layout(const Job& job, Plan* plan, const Distribution& distribution,
                                          const formats::Format* format) {
  if (plan != nullptr && plan->of_site(*job.loop.site).layout) return plan->of_site(*job.loop.site).layout;
  const PackTimer timer(job.record);
  Dealer dealer(job.loop.all_rows());
  auto layout = std::make_shared<Layout>(job, distribution,
                                         plan != nullptr ? make_room(0) : settings().plan_bytes, dealer);
  if (layout->obstacle == nullptr && job.loop.is_product()) add_product(job, *layout, format);
  if (plan != nullptr) plan->keep_layout(job, layout, layout->bytes());
  job.record.packs += layout->obstacle == nullptr ? 1 : 0;
  return layout;
}

int run_statements(const Job& job, const LoopTeam& team, const Layout& layout, Footprint& footprint) {
  const Loop& loop = job.loop;
  const StatementRun run(loop, layout, team.threads());
  const bool is_by_row = loop.mesh != nullptr && loop.mesh->has_part_for_each_row;
  int parts =
      loop.scatter_count > 0 && is_by_row ? 1 : static_cast<int>(std::min<long>(run.units(), team.threads()));
  if (!provide_whole_scatter_buffers(loop, footprint, job.partition, team, parts, job.work)) parts = 1;
  team.reset_partials(0, is_by_row ? static_cast<int>(loop.rows.count) : parts);
  team.at_most(parts).run_body([&](const LoopTeam::Worker& worker) {
    worker.for_own_parts(parts, [&](int part) { clear_scatter_buffers(loop, part); });
    for (int phase = 0; phase < run.phases(); ++phase) {
      if (phase > 0) worker.wait_for_others();
      worker.for_own_parts(
          parts, [&](int part) { run.run(worker, part, share_of(run.units(), part, parts), phase); });
    }
  });
  return parts;
}

void explain_mesh(RunRecord& record, const Loop& loop, const MeshChoice& choice) {
  const Mesh mesh = as_dealt(loop, choice.distribution).mesh;
  const bool is_bcs = loop.is_scatter() || (loop.mesh != nullptr && loop.mesh->is_column_compressed);
  record.explain(is_bcs ? "BCS" : "BRS", " on a ", std::to_string(mesh.rows), " x ",
                 std::to_string(mesh.columns), " mesh: ", choice.reason);
}

void record_mesh(RunRecord& record, const Loop& loop, const Layout& layout) {
  if (!reporting()) return;
  record.format = layout.product                     ? layout.product->format_name()
                  : loop.site->shape == Shape::dense ? "dense"
                                                     : "csr";
  record.enumeration = kEnumerationNames[static_cast<int>(method_used(loop, layout))];
  record.distribution = distributions::name_of(as_dealt(loop, layout.distribution));
  record.bytes = std::max(record.bytes, layout.bytes());
}

}  // namespace quartet::detail
