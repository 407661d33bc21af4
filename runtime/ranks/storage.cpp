#include "runtime/ranks/storage.h"

#include <sys/syscall.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>
#include <new>

#include "quartet/vector.h"
#include "runtime/ranks/faults.h"
#include "runtime/ranks/journal.h"
#include "runtime/ranks/partition.h"
#include "runtime/ranks/replicas.h"
#include "runtime/support/fatal.h"
#include "runtime/support/pages.h"

namespace quartet::detail {
namespace ranks {
namespace {

struct Registry {
  // A program's own threads may allocate, and fault. Only the second lock is held while ranks wait.
  std::mutex address_mutex;
  std::map<Address, std::shared_ptr<Storage>> by_address;
  std::recursive_mutex mutex;
  std::map<long, Storage*> sealed_and_spread;
  long numbers_given = 0;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

// There is a page to spare on each side, so that `x - 1` still tells which vector is meant.
Extent with_margins(Extent pages) { return {pages.begin - page_bytes(), pages.end + page_bytes()}; }

void require(bool has_succeeded) {
  if (!has_succeeded)
    end_job(std::string("cannot manage the pages of a quartet::Vector: ") + std::strerror(errno));
}

void allow(Extent pages, int access) {
  require(pages.empty() || mprotect(pointer_to<void>(pages.begin), pages.bytes(), access) == 0);
}

void* map_pages(std::size_t bytes) {
  return mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

// In one step. MPI libraries hook the C library's calls, to forget memory that they have registered with a
// network card, and the hook of UCX 1.13 drops the destination. So the hooks are shown only a call that does
// nothing.
void move_pages(void* from, Extent to) {
  require(mremap(from, to.bytes(), to.bytes(), 0) == from &&
          syscall(SYS_mremap, from, to.bytes(), to.bytes(), MREMAP_MAYMOVE | MREMAP_FIXED, to.begin) != -1);
}

}  // namespace

std::shared_ptr<Storage> Storage::at(Address address) {
  const std::scoped_lock lock(registry().address_mutex);
  const auto after = registry().by_address.upper_bound(address + page_bytes());
  if (after == registry().by_address.begin()) return nullptr;
  const std::shared_ptr<Storage>& storage = std::prev(after)->second;
  return address < with_margins(storage->shards_.bytes()).end ? storage : nullptr;
}

std::vector<std::shared_ptr<Storage>> Storage::sealed_and_spread() {
  const std::scoped_lock lock(registry().mutex);
  std::vector<std::shared_ptr<Storage>> found;
  for (const auto& [number, storage] : registry().sealed_and_spread)
    found.push_back(at(storage->shards_.bytes().begin));
  return found;
}

void Storage::put_seal() {
  catch_faults();
  is_sealed_ = true;
  allow(shards_.bytes(), PROT_NONE);
}

void Storage::fill(Extent bytes, Address distance) const {
  auto* const first = pointer_to<std::byte>(bytes.begin + distance);
  if (bytes.empty()) return;
  std::ranges::copy(filled_value_, first);
  for (std::size_t done = filled_value_.size(); done < bytes.bytes(); done *= 2)
    std::memcpy(first + done, first, std::min(done, bytes.bytes() - done));
}

bool Storage::lift_seal() {
  if (!std::exchange(is_sealed_, false)) return false;
  allow(shards_.bytes(), PROT_READ | PROT_WRITE);
  registry().sealed_and_spread.erase(number_);
  return true;
}

void Storage::open() {
  const std::scoped_lock lock(registry().mutex);
  const bool was_sealed = lift_seal();
  if (filled_count_ == 0) return;
  if (!fills_agree(filled_value_, was_sealed)) {
    const Address first = shards_.bytes().begin,
                  bytes = std::exchange(filled_count_, 0) * filled_value_.size();
    if (was_sealed) fill({first, first + bytes}, 0);
    return;
  }
  // Even if this rank has meanwhile filled all of it, as the others may not have.
  const std::vector<Extent> parts = extents_of(partition_for({0, std::exchange(filled_count_, 0)}),
                                               shards_.bytes().begin, filled_value_.size());
  if (was_sealed) fill(parts[world.rank], 0);
  shards_.give(parts, false);
}

void Storage::seal() {
  const std::scoped_lock lock(registry().mutex);
  if (is_sealed_ || shards_.is_whole()) return;
  edges_.clear();
  for (const Extent part : valid_parts()) {
    const Extent pages = pages_within(part);
    for (const Extent edge : difference({&part, 1}, {&pages, pages.empty() ? 0U : 1U}))
      edges_.push_back({edge.begin, {pointer_to<std::byte>(edge.begin), pointer_to<std::byte>(edge.end)}});
  }
  put_seal();
  if (number_ == 0) number_ = ++registry().numbers_given;
  registry().sealed_and_spread[number_] = this;
}

// What has no owner is valid here too.
std::vector<Extent> Storage::valid_parts() const {
  const Extent all = shards_.bytes();
  std::vector<Extent> stale;
  shards_.owners().for_each_in(all, [&](Extent part, int owner) {
    if (owner != world.rank) stale.push_back(part);
  });
  sort_and_join(stale);
  return difference({&all, 1}, stale);
}

void Storage::copy_valid(Extent wanted, Address distance) const {
  const auto copy = [&](Address first, const std::byte* from, std::size_t bytes) {
    if (const Extent part = common_part({first, first + bytes}, wanted); !part.empty())
      std::memcpy(pointer_to<void>(part.begin + distance), from + (part.begin - first), part.bytes());
  };
  for (const Extent part : valid_parts()) {
    const Extent pages = pages_within(part);
    if (pages.empty()) continue;
    allow(pages, PROT_READ);
    copy(pages.begin, pointer_to<std::byte>(pages.begin), pages.bytes());
    allow(pages, PROT_NONE);
  }
  for (const Edge& edge : edges_) copy(edge.first, edge.bytes.data(), edge.bytes.size());
}

// `work(distance)` fills new pages, which then take the place of these. Until then other threads fault.
template <class Work>
void Storage::unseal_after(const Work& work) {
  const Extent home = shards_.bytes();
  void* const aside = map_pages(home.bytes());
  require(aside != MAP_FAILED);
  work(address_of(aside) - home.begin);
  move_pages(aside, home);
  is_sealed_ = false;
  registry().sealed_and_spread.erase(number_);
}

// A vector that not all ranks copy, or clear, must be whole too.
bool Storage::serve(Request own) {
  note(nullptr, "a use of a quartet::Vector");
  const std::vector<Request> requests = all_gather(own);
  const bool all_agree =
      std::ranges::all_of(requests, [&](const Request& request) { return request.in_part == own.in_part; });
  long served = 0;
  for (const Request& request : requests)
    served = std::max({served, request.wanted, all_agree ? 0 : request.in_part});
  if (served == 0) return false;
  const auto found = registry().sealed_and_spread.find(served);
  if (found == registry().sealed_and_spread.end())
    end_job("the ranks have diverged: they do not have the same quartet::Vectors");
  Storage& storage = *found->second;
  storage.unseal_after([&](Address distance) {
    storage.copy_valid(storage.shards_.bytes(), distance);
    require(advise(storage.shards_.bytes(), MADV_DONTNEED));
    storage.shards_.make_whole(distance);
  });
  return true;
}

void Storage::meet_while_sealed(Request own) const {
  while (world.size > 1 && is_sealed_ && filled_count_ == 0 && serve(own)) {
  }
}

void rendezvous() {
  const std::scoped_lock lock(registry().mutex);
  while (world.size > 1 && !registry().sealed_and_spread.empty() && Storage::serve({})) {
  }
}

void Storage::unseal() {
  const std::scoped_lock lock(registry().mutex);
  if (!is_sealed_) return;
  if (filled_count_ == 0 && getpid() != world.process) {
    fatal_handler = nullptr;
    fatal(
        "a forked process has touched a quartet::Vector that is spread over the ranks: touch it before the "
        "fork");
  }
  if (filled_count_ == 0) return meet_while_sealed({.wanted = number_});
  const Address first = shards_.bytes().begin;
  unseal_after(
      [&](Address distance) { fill({first, first + filled_count_ * filled_value_.size()}, distance); });
}

void Storage::fill_lazily(long count, std::span<const std::byte> value) {
  const std::scoped_lock lock(registry().mutex);
  filled_value_.assign(value.begin(), value.end());
  const Address first = shards_.bytes().begin;
  if (world.size == 1) return fill({first, first + count * value.size()}, 0);
  filled_count_ = count;
  put_seal();
}

bool Storage::copy_own_part(Storage& from, std::size_t bytes) {
  const std::scoped_lock lock(registry().mutex);
  const bool is_lazy = from.filled_count_ > 0;
  from.meet_while_sealed({.in_part = from.number_});
  if (!is_lazy && !from.is_sealed_) return false;
  if (is_lazy) meet_while_sealed({});
  lift_seal();
  shards_.copy_owners(from.shards_);
  filled_count_ = from.filled_count_;
  filled_value_ = from.filled_value_;
  if (is_lazy) {
    if (from.is_sealed_) put_seal();
    return from.is_sealed_;
  }

  const Address first = from.shards_.bytes().begin;
  from.copy_valid({first, first + bytes}, shards_.bytes().begin - first);
  seal();
  return true;
}

void Storage::clear() {
  const std::scoped_lock lock(registry().mutex);
  meet_while_sealed({.in_part = number_});
  lift_seal();
  filled_count_ = 0;
  shards_ = Shards(shards_.bytes());
  require(advise(shards_.bytes(), MADV_DONTNEED));
}

void Storage::forget() {
  const std::scoped_lock lock(registry().mutex);
  meet_while_sealed({});
  registry().sealed_and_spread.erase(number_);
  const Extent pages = shards_.bytes(), mapped = with_margins(pages);
  const std::scoped_lock address_lock(registry().address_mutex);
  shards_ = Shards(pages);
  munmap(pointer_to<void>(mapped.begin), mapped.bytes());
  registry().by_address.erase(pages.begin);
}

}  // namespace ranks

using ranks::Storage;

void* reserve_pages(std::size_t bytes) {
  const std::size_t page = page_bytes(), rounded = page_start(bytes + page - 1);
  void* const mapped = ranks::map_pages(rounded + 2 * page);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const Address first = address_of(mapped) + page;
  const std::scoped_lock lock(ranks::registry().address_mutex);
  ranks::registry().by_address[first] = std::make_shared<Storage>(Extent(first, first + rounded));
  return pointer_to<void>(first);
}

void release_pages(void* pages) noexcept { Storage::at(address_of(pages))->forget(); }

void clear_pages(void* pages) { Storage::at(address_of(pages))->clear(); }

void fill_pages(void* pages, std::size_t count, const void* value, std::size_t value_bytes) {
  const std::span bytes(static_cast<const std::byte*>(value), value_bytes);
  if (std::ranges::any_of(bytes, [](std::byte each) { return each != std::byte{0}; }))
    Storage::at(address_of(pages))->fill_lazily(static_cast<long>(count), bytes);
}

bool copy_pages(void* to, const void* from, std::size_t bytes) {
  return Storage::at(address_of(to))->copy_own_part(*Storage::at(address_of(from)), bytes);
}

}  // namespace quartet::detail
