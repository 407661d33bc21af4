// The memory that rows write: each region is a reduction, a scatter, or written in place.
#include <algorithm>

#include "compiler/model/steps.h"
#include "compiler/model/updates.h"
#include "compiler/summary/region.h"

namespace quartet::compiler {
namespace {

class RegionClassifier {
 public:
  RegionClassifier(Analysis& analysis, const Region& region) : analysis_(analysis), region_(region) {
    for (const Access& access : analysis.summary.accesses)
      if (!access.is_guess && analysis.is_in_rows(access.context) && Region(access.address).overlaps(region))
        (access.is_write ? writes_ : reads_).push_back(&access);
  }

  std::string run() {
    const Term address = writes_[0]->address;
    const auto is_fixed = [](const Access* access) { return access->address->level == 0; };
    if (std::ranges::all_of(writes_, is_fixed) && is_reduction()) return {};
    if (std::ranges::any_of(writes_, [&](const Access* write) { return is_scattered(*write); }) &&
        is_scatter())
      return {};
    if (std::ranges::any_of(writes_, [&](const Access* write) {
          return is_fixed(write) && write->context.guard == body_guard(analysis_.rows());
        }))
      return "every row writes the same element of " + quoted(address) +
             ", in a way that cannot be reordered";

    for (const Access* read : reads_) {
      if (std::ranges::count(writes_, read->address, &Access::address) > 0) continue;
      if (std::ranges::any_of(
              writes_, [&](const Access* write) { return is_rows_apart(read->address, write->address); }))
        return "each row reads an element of " + quoted(address) + " that another row writes";
      analysis_.model.is_ordered = analysis_.model.is_sparse;
    }
    // A column-wise sweep reads its own element, and updates those of later rows.
    if (!reads_.empty() &&
        std::ranges::any_of(writes_, [&](const Access* write) { return is_scattered(*write); }))
      analysis_.model.is_ordered = true;
    return {};
  }

 private:
  // Whether one address is the other's in a row nearby.
  bool is_rows_apart(Term read, Term write) const {
    const Loop& rows = analysis_.rows();
    Terms& terms = analysis_.terms;
    const auto in_row = [&](std::int64_t distance) {
      return terms.substitute(write, rows.counter, terms.add(rows.counter, rows.step, distance));
    };
    return read->level == 1 && (in_row(-1) == read || in_row(1) == read);
  }

  // Whether the element is picked by a column, or by a counter that all rows share, rather than by the row.
  bool is_scattered(const Access& write) const {
    const Summary& summary = analysis_.summary;
    bool is_own = false;
    traverse(write.address, [&](Term part) {
      if (part->op == Op::counter)
        is_own = is_own || part == analysis_.rows().counter || summary.loops[part->number].start->level > 0;
      return !reads_memory(part);
    });
    const int depth = summary.loops[write.context.loop].depth;
    return !is_own && write.address->level > 0 && !(depth > 1 && write.address->level == 1);
  }

  // How the writes combine, if that is all they do and nothing else looks at the region.
  std::optional<Combine> common_update(std::vector<clang::SourceRange>& lvalues) const {
    const auto is_old_value = [&](Term part) {
      return (part->op == Op::reload || part->op == Op::load) && Region((*part)[0]).overlaps(region_);
    };
    const auto affects = [&](Term term) { return depends_on(analysis_.summary, term, is_old_value); };
    std::optional<Combine> combine;
    for (const Access* write : writes_) {
      const std::optional<Update> update = match_update(analysis_.summary, *write);
      if (!update || !update->has_tie_rule || combine.value_or(update->combine) != update->combine ||
          affects(write->address))
        return std::nullopt;
      combine = update->combine;
      for (const Contribution& part : update->contributions)
        if (affects(part.term) || std::ranges::any_of(part.guard, affects)) return std::nullopt;
    }
    const auto is_own = [&](const Access& access) {
      return Region(access.address).overlaps(region_) &&
             std::ranges::count(writes_, access.address, &Access::address) > 0;
    };
    const auto outlives = [&](const Carried& cell) {
      return Region(cell.cell).variable()->is_read_later && affects(cell.last);
    };
    if (combine == Combine::latest_min || combine == Combine::latest_max ||
        is_observed(analysis_.summary, is_old_value, is_own) ||
        std::ranges::any_of(analysis_.rows().carried, outlives))
      return std::nullopt;
    for (const auto& accesses : {writes_, reads_})
      for (const Access* access : accesses)
        if (!is_own(*access) || !note_text(lvalues, access->origin.lvalue)) return std::nullopt;
    return combine;
  }

  bool is_reduction() {
    std::vector<clang::SourceRange> all;
    const std::optional<Combine> combine = common_update(all);
    const auto is_always_there = [&](const Access* write) {
      return analysis_.knows_ahead(write->address) &&
             analysis_.foresight.is_dereferenceable(write->address, body_guard(analysis_.rows()));
    };
    if (!combine || !std::ranges::all_of(writes_, is_always_there)) return false;
    std::vector<Reduction>& reductions = analysis_.model.reductions;
    for (const auto& accesses : {writes_, reads_})
      for (const Access* access : accesses) {
        auto made = std::ranges::find(reductions, access->address, &Reduction::address);
        if (made == reductions.end())
          made = reductions.insert(made, {*combine, access->address, nullptr, {}, {}});
        note_text(made->lvalues, access->origin.lvalue);
      }
    return true;
  }

  bool is_scatter() {
    const Term base = array_base(writes_[0]->address);
    const auto is_element = [&](const Access* write) {
      return write->address == base || (write->address->op == Op::element && (*write->address)[0] == base);
    };
    Scatter made{.base = base, .lvalues = {}};
    const std::optional<Combine> combine = common_update(made.lvalues);
    if (!combine || !analysis_.knows_ahead(base) || !std::ranges::all_of(writes_, is_element)) return false;
    made.combine = *combine;
    analysis_.model.scatters.push_back(std::move(made));
    return true;
  }

  Analysis& analysis_;
  const Region& region_;
  std::vector<const Access*> writes_, reads_;
};

}  // namespace

std::string classify_writes(Analysis& analysis) {
  std::vector<Region> done;
  for (const Access& access : analysis.summary.accesses) {
    const Region region(access.address);
    if (!is_store(access) || access.is_guess || std::ranges::count(done, region) > 0) continue;
    done.push_back(region);
    if (std::string reason = RegionClassifier(analysis, region).run(); !reason.empty()) return reason;
  }
  return {};
}

}  // namespace quartet::compiler
