#include "runtime/ranks/placements.h"

#include "quartet/generated.h"
#include "runtime/ranks/journal.h"
#include "runtime/ranks/storage.h"
#include "runtime/residency/residency.h"

namespace quartet::detail::ranks {
namespace {

std::vector<Shards*>& all_placed() {
  static auto* const instance = new std::vector<Shards*>;
  return *instance;
}

class RankPlacement : public Placement {
 public:
  RankPlacement(const RankPlacement&) = delete;
  RankPlacement& operator=(const RankPlacement&) = delete;
  ~RankPlacement() override { std::erase(all_placed(), shards_.get()); }

  Shards& shards() const { return *shards_; }

 protected:
  explicit RankPlacement(std::shared_ptr<Shards> shards) : shards_(std::move(shards)) {
    all_placed().push_back(shards_.get());
  }

 private:
  std::shared_ptr<Shards> shards_;
};

class OrdinaryArray final : public RankPlacement {
 public:
  explicit OrdinaryArray(Extent bytes) : RankPlacement(std::make_shared<Shards>(bytes)) {}

  void bring_home() override {
    if (shards().is_whole()) return;
    rendezvous();
    note(nullptr, "code outside foralls that uses their results", shards().last_write());
    shards().make_whole();
  }
};

// The host may never touch it, so it is only sealed.
class OpenVector final : public RankPlacement {
 public:
  explicit OpenVector(const std::shared_ptr<Storage>& storage)
      : RankPlacement({storage, &storage->shards()}), storage_(*storage) {}

  void bring_home() override { storage_.seal(); }

 private:
  Storage& storage_;
};

Shards& open(const std::shared_ptr<Storage>& storage) {
  storage->open();
  Placements& placements = Residency::present()->on_ranks;
  const Extent bytes = storage->shards().bytes();
  if (placements.find<OpenVector>(bytes) == nullptr)
    placements.place(bytes, std::make_unique<OpenVector>(storage));
  return storage->shards();
}

}  // namespace

std::span<Shards* const> placed_shards() { return all_placed(); }

Shards& place(Extent bytes) {
  Placements& placements = Residency::present()->on_ranks;
  if (const std::shared_ptr<Storage> storage = Storage::at(bytes.begin)) return open(storage);
  if (const RankPlacement* known = placements.find<RankPlacement>(bytes)) return known->shards();
  return placements.place(bytes, std::make_unique<OrdinaryArray>(bytes)).shards();
}

void open_spread_vectors() {
  for (const std::shared_ptr<Storage>& storage : Storage::sealed_and_spread()) open(storage);
}

void open_vectors_at(std::span<const Extent> only) {
  for (const Extent extent : only) {
    const std::shared_ptr<Storage> storage = extent.empty() ? nullptr : Storage::at(extent.begin);
    if (storage && storage->needs_opening()) open(storage);
  }
}

void make_whole(Extent bytes) {
  for (Shards* const shards : placed_shards()) {
    if (shards->bytes().overlaps(bytes)) shards->make_whole();
  }
}

void make_everything_whole() {
  open_spread_vectors();
  make_whole(kAnywhere);
}

}  // namespace quartet::detail::ranks
