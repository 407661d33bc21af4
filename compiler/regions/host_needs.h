// What a statement inside a region needs on the host: the memory that it touches other than through the rows
// of a forall.
#pragma once

#include <memory>
#include <vector>

#include "compiler/model/forall.h"
#include "compiler/regions/root_values.h"

namespace quartet::compiler {

// Memory, in terms that can be evaluated just before a statement: all of a std::vector or an array, what lies
// between two addresses, or with neither all memory.
struct Extent {
  Term owner = nullptr;
  Term begin = nullptr, end = nullptr;
  Term condition = nullptr;  // unless it holds, nothing is touched and the other terms may trap
  std::shared_ptr<const Terms> terms = {};

  bool is_anywhere() const { return !owner && !begin; }
  bool operator==(const Extent&) const = default;
};

// They cover what an access may touch. On ranks they depend on no branch, as only the root may take it.
std::vector<Extent> find_touched_extents(const Summary& summary, const Access& access, bool on_ranks);

// In an order in which each can be evaluated once those before it are whole.
struct HostNeeds {
  std::vector<Extent> read = {}, written = {};
  std::vector<Extent> freed = {};  // when the variables of a declaration die

  static HostNeeds everything() { return {.written = {Extent()}}; }
  bool empty() const { return read.empty() && written.empty() && freed.empty(); }
};

class HostNeedsFinder {
 public:
  HostNeedsFinder(const Unit& unit, const Foralls& foralls, bool for_device);

  bool on_ranks() const { return on_ranks_; }
  const RootValues& root_values() const { return root_values_; }

  // `kept_vectors` is how many std::vectors the statement declares for the code after it.
  HostNeeds find(const Summary& summary, long kept_vectors = 0) const;
  // Whether a device may keep a copy of bytes past the end of an array, where new storage may later lie.
  bool may_cover_free_memory() const { return for_device_ && skips_elements_; }

 private:
  void survey(const Summary& forall);
  bool is_followed(const Summary& summary, const Obstacle& obstacle) const;
  bool may_be_away(const Access& access) const;
  bool leads_away(const Access& access) const;
  std::vector<Extent> extents_of(const Summary& summary, const Access& use) const;
  bool differs_between_ranks(const Summary& summary, const Access& use) const;
  bool may_outdate_extents(const Summary& summary, const std::vector<Access>& uses) const;

  const CallGraph& calls_;
  bool on_ranks_, for_device_;
  RootValues root_values_;       // none without ranks
  bool skips_elements_ = false;  // some forall does, of an array whose end is unknown
  std::set<clang::SourceLocation> forall_starts_;
  // Only if some forall goes through an array of structs, or writes bytes, can a member beside the vectors be
  // away.
  bool reads_structs_ = false, writes_structs_ = false, writes_bytes_ = false;
  // A stream or a string reaches a vector only if some forall goes through bare characters, or the program
  // has a stream buffer of its own.
  bool text_may_lead_away_ = false;
};

}  // namespace quartet::compiler
