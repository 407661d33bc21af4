#include "runtime/plans/plan_table.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory_resource>
#include <mutex>
#include <unordered_map>

#include "quartet/mesh.h"
#include "runtime/dependence/hazards.h"
#include "runtime/support/process_state.h"

namespace quartet::detail {
namespace {

// Further loops get no plan until some are forgotten.
constexpr std::size_t kMostPlans = 1 << 14;

// Idle time is counted in *loans*, of all plans.
constexpr long kLeastLoansBetweenSweeps = 1024;
// Up to this much, all plans together are not worth a sweep.
constexpr std::size_t kFreeBytes = std::size_t{1} << 20;

constinit std::atomic<std::size_t> booked_bytes = 0;

struct Entry {
  Plan plan;
  std::atomic<bool> is_lent = false;
  Idleness idleness;
  std::uint64_t hold = 0;  // at whose end it is dropped
};

class PlanTable {
 public:
  PlanTable() { start_tracker(); }

  static PlanTable& get() { return process_state<PlanTable>(); }

  std::mutex mutex;

  // Threads that run one matrix at the same time get a plan each, as a copy has buffers for only one run.
  BorrowedPlan lend(const Digest& key, std::uint64_t hold) {
    if (++loans_ >= next_sweep_) sweep(Idleness::kLongWait);
    auto [found, end] = entries_.equal_range(key);
    found = std::find_if(found, end, [](const auto& each) { return !each.second.is_lent; });
    if (found == end) {
      if (entries_.size() >= kMostPlans) return nullptr;
      found = entries_.emplace(std::piecewise_construct, std::tuple(key), std::tuple());
    }
    Entry& entry = found->second;
    entry.idleness.note_use(loans_);
    if (entry.hold == 0 && entry.plan.is_empty()) entry.hold = hold;
    entry.is_lent.store(true, std::memory_order_relaxed);
    return {&entry.plan, GiveBack{&entry.is_lent}};
  }

  void make_room(std::size_t bytes) {
    const std::size_t wanted = booked_bytes + bytes;
    if (wanted > settings().plan_bytes) return sweep(0);
    if (wanted > std::max(kFreeBytes, bytes_after_sweep_ + bytes_after_sweep_ / 8))
      sweep(Idleness::kShortWait);
  }

  // Calls `is_dropped(entry)` for those that are not lent.
  template <class Test>
  void drop_if(const Test& is_dropped) {
    for (auto each = entries_.begin(); each != entries_.end();)
      each = !each->second.is_lent && is_dropped(each->second) ? entries_.erase(each) : std::next(each);
  }

 private:
  // Empties overdue plans: at once if their arrays are gone, else after the wait. They keep their histories
  // for longer.
  void sweep(long wait) {
    drop_if([&](Entry& entry) {
      const long overdue = entry.idleness.overdue(loans_);
      if (overdue > 0 && !entry.plan.is_empty() && (overdue > wait || entry.plan.arrays_are_gone()))
        entry.plan.release();
      return overdue > Idleness::kLongWait;
    });
    bytes_after_sweep_ = booked_bytes;
    next_sweep_ = loans_ + std::max(kLeastLoansBetweenSweeps, 2 * std::ssize(entries_));
  }

  // Entries outlive their copies. Strewn among the freed ones, they would keep the heap from being reused.
  std::pmr::unsynchronized_pool_resource pool_;
  std::pmr::unordered_multimap<Digest, Entry, Digest::Hash> entries_{&pool_};
  long loans_ = 0, next_sweep_ = kLeastLoansBetweenSweeps;
  std::size_t bytes_after_sweep_ = 0;
};

template <class Test>
void drop_plans_if(const Test& is_dropped) {
  PlanTable& table = PlanTable::get();
  const std::scoped_lock lock(table.mutex);
  table.drop_if(is_dropped);
}

void add_to_key(Digest& key, const Distribution& distribution) {
  if (!distribution.is_given()) return;
  const auto [rows, columns, mesh] = distribution;
  const std::array words = {static_cast<long>(rows.kind),    rows.k,
                            static_cast<long>(columns.kind), columns.k,
                            mesh.is_given ? mesh.rows : 0,   mesh.columns};
  key.low = hash_bytes(words.data(), sizeof words, key.low);
}

// Terms that cost the same, and whose results take the same room, can share a copy.
long hash_of(const QuartetTerm& term) {
  const std::array numbers = {term.result_bytes, term.values, term.loads, term.operations, term.branches};
  return static_cast<long>(hash_bytes(numbers.data(), sizeof numbers, 0));
}

}  // namespace

Digest key_of(const Loop& loop) {
  const ProductForm& product = loop.product;
  const std::array<long, 9> rest = {static_cast<long>(loop.key.form),
                                    loop.rows.first,
                                    loop.rows.step,
                                    loop.rows.count,
                                    static_cast<long>(product.kind),
                                    static_cast<long>(product.semiring),
                                    static_cast<long>(product.scalar),
                                    product.evaluate != nullptr ? 1 : 0,
                                    product.term != nullptr ? hash_of(*product.term) : 0};
  std::array<std::uint64_t, kQuartetMaxKeyWords + rest.size()> words;
  std::copy_n(loop.key.words, loop.key.count, std::ranges::copy(rest, words.begin()).out);
  return digest_of({words.data(), rest.size() + loop.key.count});
}

Digest key_of(const Loop& loop, const Hints& hints) {
  Digest key = key_of(loop);
  if (hints.format != nullptr) key.low = hash_bytes(hints.format, std::strlen(hints.format), key.low);
  add_to_key(key, hints.distribution);
  if (loop.mesh != nullptr) add_to_key(key, loop.mesh->distribution);
  return key;
}

std::uint64_t number_of(Site& site) {
  static constinit std::atomic<std::uint64_t> numbers_given = 0;
  const std::atomic_ref number(site.number);
  if (std::uint64_t none = 0; number == 0) number.compare_exchange_strong(none, ++numbers_given);
  return number;
}

BorrowedPlan borrow_plan(const Job& job, const Hints& hints) {
  const Loop& loop = job.loop;
  if (!can_have_plan(loop)) return nullptr;
  const bool is_asked_for = hints.packed_format() != nullptr || hints.wants_mesh || loop.device != nullptr;
  if (job.work < kQuartetLeastWork && !is_asked_for) {
    job.record.explain("too small to gain from a plan");
    return nullptr;
  }
  if (settings().plan_bytes == 0) {
    job.record.explain("QUARTET_PLAN_BYTES is 0");
    return nullptr;
  }
  if (!can_inspect(loop)) return nullptr;

  // The threads of a team count their runs apart, or which of them packs first would be a race.
  Digest key = key_of(loop, hints);
  const std::array threads = {job.team.threads(), loop.caller.thread_number};
  key.low = hash_bytes(threads.data(), sizeof threads, key.low);
  PlanTable& table = PlanTable::get();
  const std::scoped_lock lock(table.mutex);
  BorrowedPlan plan = table.lend(key, hints.hold);
  // The pieces of a rank's rows share a line of the report.
  if (plan && job.record.ranks == 1) job.record.plan = key.low;
  if (!plan) job.record.explain("too many other matrices have plans");
  return plan;
}

std::size_t make_room(std::size_t bytes) {
  PlanTable& table = PlanTable::get();
  const std::scoped_lock lock(table.mutex);
  table.make_room(bytes);
  return settings().plan_bytes - std::min<std::size_t>(booked_bytes, settings().plan_bytes);
}

void book_plan_bytes(std::size_t before, std::size_t after) { booked_bytes += after - before; }

bool release_device_copies() {
  bool has_released = false;
  drop_plans_if([&](Entry& entry) {
    if (entry.plan.on_device()) {
      entry.plan.release();
      has_released = true;
    }
    return false;
  });
  return has_released;
}

void drop_plans_of_hold(std::uint64_t hold) {
  drop_plans_if([&](const Entry& entry) { return entry.hold == hold; });
}

void drop_all_plans() {
  drop_plans_if([](const Entry& /*entry*/) { return true; });
}

}  // namespace quartet::detail
