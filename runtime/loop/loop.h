// A loop as the library sees it: its description, and the thread that has reached it. It is made once, and a
// stage that needs another, such as a fused group or one rank's rows, derives a new one.
#pragma once

#include <array>
#include <span>

#include "quartet/extent.h"
#include "quartet/inspector.h"
#include "quartet/team.h"
#include "runtime/simd/float_modes.h"
#include "runtime/support/parts.h"

namespace quartet::detail {

// What the threads that run a body take over from the one that reached the loop.
struct Caller {
  Team team;  // the most threads that the loop may use
  void (*barrier)() = nullptr;
  simd::FloatModes modes;
  std::size_t stack_bytes = 0;  // 0 if any thread has enough
  bool is_in_team = false;      // of the program's own
  int thread_number = 0;        // there, if it runs the loop alone
};

struct Loop : QuartetLoop {
  explicit Loop(const QuartetLoop& description = {}, const Caller& reached_by = {})
      : QuartetLoop(description), caller(reached_by) {}

  Caller caller;
  long first_ordinal = 0;  // how many rows of the user's loop come before these
  // In a fused group whose later loops' accesses may meet the first one's: where they start. Otherwise 0.
  int doubted_followers = 0;

  std::span<const Access> all_accesses() const { return {accesses, accesses + access_count}; }
  std::span<QuartetPartial* const> all_partials() const { return {partials, partials + partial_count}; }
  std::span<QuartetScatter* const> all_scatters() const { return {scatters, scatters + scatter_count}; }
  Range all_rows() const { return {0, rows.count}; }
  bool has_inspector() const { return inspector.context != nullptr; }

  void inspect(Range some, HullVisitor& visitor) const {
    inspector.hulls(inspector.context, &rows, some.first, some.end, &visitor);
  }
  void inspect(Range some, RunVisitor& visitor) const {
    inspector.runs(inspector.context, &rows, some.first, some.end, &visitor);
  }
  void inspect(Range some, EntryVisitor& visitor) const {
    inspector.entries(inspector.context, &rows, some.first, some.end, &visitor);
  }

  // Whether a kernel can do its entry loop, or all of it, for all rows at once.
  bool is_gather() const {
    return product.kind == ProductKind::gather && consecutive.kernel != nullptr && has_inspector();
  }
  bool is_scatter() const { return product.kind == ProductKind::scatter && has_inspector() && !is_ordered; }
  bool is_product() const { return is_gather() || is_scatter(); }
  // Whether a copy can stand in for its matrix, if only with the loop's own term.
  bool can_be_packed() const { return is_product() || (product.term != nullptr && has_inspector()); }

  // Whether its results are the same however the rows are dealt to parts.
  bool takes_any_parts() const;
};

// Of one row of a product.
std::size_t result_bytes(const ProductForm& product);

// Bytes from one row of a strided access to the next.
long stride_of(const Loop& loop, const Access& access);

// Some consecutive rows of a loop, as a loop of their own, with its own plan and packed copy.
class Subloop : public Loop {
 public:
  Subloop(const Loop& whole, Range some);
  Subloop(const Subloop&) = delete;
  Subloop& operator=(const Subloop&) = delete;

 private:
  std::array<Access, kMaxAccesses> own_accesses_;
};

}  // namespace quartet::detail
