// The pages of a quartet::Vector. Every rank reserves them all, so indices stay global, and touches only its
// own part and halo.
//
// While some of them are out of date, and code outside foralls may run, they are *sealed*: any touch faults.
// The vector is then made whole (see faults.h) and the instruction runs again, so that code sees the right
// values, in whatever file and through whatever pointer.
#pragma once

#include <memory>
#include <vector>

#include "runtime/ranks/shards.h"

namespace quartet::detail::ranks {

// If some vector is sealed, a rank that alone has touched it may be waiting for it. Every rank calls this
// before it starts on anything with the others.
void rendezvous();

class Storage {
 public:
  explicit Storage(Extent pages) : shards_(pages) {}

  // Null unless the address lies in some vector's pages, or just beside them.
  static std::shared_ptr<Storage> at(Address address);
  // In the same order on every rank.
  static std::vector<std::shared_ptr<Storage>> sealed_and_spread();

  Shards& shards() { return shards_; }
  bool needs_opening() const { return is_sealed_ || filled_count_ > 0; }

  // Every rank must open it, before a forall. Sealing what is whole does nothing.
  void open();
  void seal();
  // For code outside foralls. Other ranks take part at their next rendezvous.
  void unseal();

  // The first elements get this value when they are first used, so that a rank can skip those of others.
  void fill_lazily(long count, std::span<const std::byte> value);
  // False if `from` is whole.
  bool copy_own_part(Storage& from, std::size_t bytes);
  void clear();
  void forget();

 private:
  friend void rendezvous();

  // The numbers of the vectors that a rank wants whole, and of which it needs only its own part; or 0.
  struct Request {
    long wanted = 0, in_part = 0;
  };

  // Valid bytes that share a page with stale ones. No thread may be let read that page, so they are kept
  // here.
  struct Edge {
    Address first;
    std::vector<std::byte> bytes;
  };

  // One round of a rendezvous. False if no rank needed anything.
  static bool serve(Request own);
  void meet_while_sealed(Request own) const;
  void put_seal();
  // Whether there was one.
  bool lift_seal();
  void fill(Extent bytes, Address distance) const;
  std::vector<Extent> valid_parts() const;
  // While it is sealed and spread.
  void copy_valid(Extent wanted, Address distance) const;
  template <class Work>
  void unseal_after(const Work& work);

  Shards shards_;
  std::vector<Edge> edges_;
  long number_ = 0;  // what all ranks call it, once it has been spread
  bool is_sealed_ = false;
  long filled_count_ = 0;  // of a lazy fill that no forall has yet seen
  std::vector<std::byte> filled_value_;
};

}  // namespace quartet::detail::ranks
