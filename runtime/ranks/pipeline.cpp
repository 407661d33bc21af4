#include "runtime/ranks/pipeline.h"

#include <array>

namespace quartet::detail::ranks {
namespace {

// On fewer rows, a stage's messages cost more than an earlier start gains.
constexpr long kLeastStageRows = 1024;

Range rows_of_stage(Range rows, long stage, long stages) {
  const Range share = share_of(rows.size(), stage, stages);
  return {rows.first + share.first, rows.first + share.end};
}

std::uint64_t key_of(const Loop& loop, std::span<const Flow> flows) {
  std::uint64_t key = 0;
  for (const Flow& flow : flows) {
    const auto add = [&](const Access& access) {
      const Address length = access.kind == Access::Kind::indirect ? 0 : access.last - access.base;
      const std::array words = {flow.reads, access.base - flow.written.base, length, access.width};
      key = hash_bytes(words.data(), sizeof words, key);
    };
    add(flow.written);
    for_each_access(flow.reads, [&](int id) { add(loop.accesses[id]); });
  }
  return key;
}

}  // namespace

Pipeline& Pipeline::of(const Loop& loop, Schedule& schedule, std::span<const Flow> flows) {
  const std::uint64_t key = key_of(loop, flows);
  if (schedule.pipeline && schedule.pipeline->key_ == key) return *schedule.pipeline;
  Pipeline& made = *(schedule.pipeline = std::make_shared<Pipeline>());
  made.key_ = key;
  const long stages = std::clamp<long>(loop.rows.count / world.size / kLeastStageRows, 1, kMostStages);
  for (long stage = 0; stage < stages; ++stage)
    made.stages_.push_back({rows_of_stage(schedule.own_rows(), stage, stages), 0, {}});
  for (const Flow& flow : flows) made.plan(loop, schedule, flow);
  return made;
}

void Pipeline::plan(const Loop& loop, const Schedule& schedule, const Flow& flow) {
  const auto stages = static_cast<int>(stages_.size());
  const auto written_in = [&](int rank, int stage) {
    return described_extent(loop, flow.written, rows_of_stage(schedule.rows_of_rank(rank), stage, stages));
  };
  std::vector<Ownership::Segment> of_stages;
  std::vector<std::vector<Ownership::Segment>> of_ranks(stages);
  for (int stage = 0; stage < stages; ++stage) {
    for (int rank = 0; rank < world.size; ++rank) {
      if (written_in(rank, stage).empty()) continue;
      of_stages.push_back({written_in(rank, stage), stage});
      of_ranks[stage].push_back({written_in(rank, stage), rank});
    }
  }

  const Ownership writing_stages(std::move(of_stages));
  const Extent earlier = described_extent(loop, flow.written, {0, schedule.own_rows().first});
  Runs needs;
  for (Stage& stage : stages_) {
    if (stage.rows.size() == 0) continue;
    for_each_run(loop, flow.reads, stage.rows, [&](int /*access*/, Extent run) {
      writing_stages.for_each_in(common_part(run, earlier), [&](Extent part, int writer) {
        stage.awaited = std::max(stage.awaited, writer + 1);
        add_run(needs, part, 1);
      });
    });
  }
  sort_and_join(needs);
  std::vector<Extent> hulls = all_gather(moved(hull_of(needs), kKeptBase - flow.written.base));
  for (Extent& hull : hulls) hull = moved(hull, flow.written.base - kKeptBase);
  for (int stage = 0; stage < stages; ++stage) {
    stages_[stage].transfers.push_back(
        Transfer::of_own_needs(Ownership(std::move(of_ranks[stage])), needs, hulls, flow.written.base));
  }
}

void Pipeline::run(std::span<const Flow> flows, const std::function<void(int stage, Range rows)>& run_rows) {
  const auto stages = static_cast<int>(stages_.size());
  Exchange sent;
  for (int first = 0, received = 0; first < stages;) {
    for (; received < stages_[first].awaited; ++received) {
      for (std::size_t k = 0; k < flows.size(); ++k)
        stages_[received].transfers[k].receive(flows[k].written.base, flows[k].written.skipped_size);
    }
    int last = first;
    while (last + 1 < stages && stages_[last + 1].awaited <= received &&
           std::ranges::none_of(stages_[last].transfers, &Transfer::sends))
      ++last;
    run_rows(first, {stages_[first].rows.first, stages_[last].rows.end});
    for (std::size_t k = 0; k < flows.size(); ++k)
      stages_[last].transfers[k].start_sending(sent, flows[k].written.base);
    first = last + 1;
  }
  sent.wait();
}

}  // namespace quartet::detail::ranks
