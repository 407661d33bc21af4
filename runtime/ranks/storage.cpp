#include "runtime/ranks/storage.h"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <map>
#include <mutex>
#include <new>

#include "quartet/vector.h"
#include "runtime/ranks/journal.h"
#include "runtime/ranks/partition.h"
#include "runtime/ranks/replicas.h"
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
  struct sigaction earlier_handler = {};
  bool has_handler = false;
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

// The fault is that of an instruction of the user's, so what a handler may call is not limited.
void on_fault(int signal, siginfo_t* fault, void* /*context*/) {
  const int error = errno;
  if (const std::shared_ptr<Storage> storage = Storage::at(address_of(fault->si_addr))) {
    storage->unseal();
  } else {
    sigaction(signal, &registry().earlier_handler, nullptr);
  }
  errno = error;
}

void catch_faults() {
  if (std::exchange(registry().has_handler, true)) return;
  struct sigaction action = {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  require(sigaction(SIGSEGV, &action, &registry().earlier_handler) == 0);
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

void Storage::protect(bool seals) {
  if (seals) catch_faults();
  const Extent pages = shards_.bytes();
  require(mprotect(pointer_to<void>(pages.begin), pages.bytes(),
                   seals ? PROT_NONE : PROT_READ | PROT_WRITE) == 0);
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
  protect(false);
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
  protect(is_sealed_ = true);
  if (number_ == 0) number_ = ++registry().numbers_given;
  registry().sealed_and_spread[number_] = this;
}

// The pages are moved aside for `work(distance)`, so that other threads fault until it is done.
template <class Work>
void Storage::unseal_after(const Work& work) {
  void* const home = pointer_to<void>(shards_.bytes().begin);
  const std::size_t bytes = shards_.bytes().bytes();
  void* const aside = mremap(home, bytes, bytes, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, nullptr);
  require(aside != MAP_FAILED && mprotect(aside, bytes, PROT_READ | PROT_WRITE) == 0);
  work(address_of(aside) - address_of(home));
  require(mremap(aside, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, home) == home);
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
  storage.unseal_after([&](Address distance) { storage.shards_.make_whole(distance); });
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
  protect(is_sealed_ = true);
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
    if (from.is_sealed_) protect(is_sealed_ = true);
    return from.is_sealed_;
  }

  // What has no owner is valid here too.
  const Address first = from.shards_.bytes().begin, distance = shards_.bytes().begin - first;
  const auto copy = [&](Extent part) {
    if (!part.empty())
      std::memcpy(pointer_to<void>(part.begin + distance), pointer_to<void>(part.begin), part.bytes());
  };
  from.protect(false);
  Address reached = first;
  from.shards_.owners().for_each_in({first, first + bytes}, [&](Extent part, int owner) {
    copy({std::exchange(reached, part.end), owner == world.rank ? part.end : part.begin});
  });
  copy({reached, first + bytes});
  from.protect(true);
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
  void* const mapped = mmap(nullptr, rounded + 2 * page, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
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
