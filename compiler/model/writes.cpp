// The memory that rows write: each access path is a reduction, a scatter, or written in place.
#include <algorithm>

#include "compiler/model/steps.h"

namespace quartet::compiler {
namespace {

class WriteClassifier : Analysis {
 public:
  WriteClassifier(const Analysis& analysis, const AccessPath& path) : Analysis(analysis), path_(path) {
    for (const Access& access : analysis.summary.accesses)
      if (!access.is_guess && analysis.is_in_rows(access.context) &&
          AccessPath(access.address).overlaps(path))
        (access.is_write ? writes_ : reads_).push_back(&access);
  }

  Refusal run() {
    const Term address = writes_[0]->address;
    const auto is_fixed = [](const Access* access) { return access->address->level == 0; };
    if (std::ranges::all_of(writes_, is_fixed) && is_reduction()) return {};
    if (std::ranges::any_of(writes_, [&](const Access* write) { return is_scattered(*write); }) &&
        is_scatter())
      return {};
    if (std::ranges::any_of(writes_, [&](const Access* write) {
          return is_fixed(write) && write->context.guard == in_row();
        }))
      return {
          "every row writes the same element of " + quoted(address) + ", in a way that cannot be reordered",
          writes_[0]->origin.location};

    for (const Access* read : reads_) {
      if (has(writes_, read->address, &Access::address)) continue;
      if (std::ranges::any_of(
              writes_, [&](const Access* write) { return is_rows_apart(read->address, write->address); }))
        return {"each row reads an element of " + quoted(address) + " that another row writes",
                read->origin.location};
      model.is_ordered = model.is_sparse;
    }
    // A column-wise sweep reads its own element, and updates those of later rows.
    if (!reads_.empty() &&
        std::ranges::any_of(writes_, [&](const Access* write) { return is_scattered(*write); }))
      model.is_ordered = true;
    return {};
  }

 private:
  // Whether one address is the other's in a row nearby.
  bool is_rows_apart(Term read, Term write) const {
    const auto rows_on = [&](std::int64_t distance) {
      return terms.substitute(write, rows().counter, terms.add(rows().counter, rows().step, distance));
    };
    return read->level == 1 && (rows_on(-1) == read || rows_on(1) == read);
  }

  // Whether the element is picked by a column, or by a counter that all rows share, rather than by the row.
  bool is_scattered(const Access& write) const {
    bool is_own = false;
    traverse(write.address, [&](Term part) {
      if (part->op == Op::counter)
        is_own = is_own || part == rows().counter || summary.loops[part->number].start->level > 0;
      return !reads_memory(part);
    });
    const int depth = summary.loops[write.context.loop].depth;
    return !is_own && write.address->level > 0 && !(depth > 1 && write.address->level == 1);
  }

  // How the writes combine, if that is all they do and nothing else looks at the access path.
  std::optional<Combine> combination(std::vector<clang::SourceRange>& lvalues) const {
    const std::optional<Update> update = common_update(summary, writes_, path_);
    if (!update || !update->has_tie_rule) return std::nullopt;
    const Combine combine = update->combine;
    const auto is_own = [&](const Access& access) {
      return AccessPath(access.address).overlaps(path_) && has(writes_, access.address, &Access::address);
    };
    const auto outlives = [&](const Carried& cell) {
      return AccessPath(cell.cell).variable()->is_read_later &&
             depends_on(summary, cell.last, old_value_in(path_));
    };
    if (combine == Combine::latest_min || combine == Combine::latest_max ||
        is_observed(summary, old_value_in(path_), is_own) || std::ranges::any_of(rows().carried, outlives))
      return std::nullopt;
    for (const auto& accesses : {writes_, reads_})
      for (const Access* access : accesses)
        if (!is_own(*access) || !note_text(lvalues, access->origin.lvalue)) return std::nullopt;
    return combine;
  }

  bool is_reduction() {
    std::vector<clang::SourceRange> all;
    const std::optional<Combine> combine = combination(all);
    const auto is_always_there = [&](const Access* write) {
      return is_safe_ahead(write->address) && speculation.is_dereferenceable(write->address, in_row());
    };
    if (!combine || !std::ranges::all_of(writes_, is_always_there)) return false;
    std::vector<Reduction>& reductions = model.reductions;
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
    const std::optional<Combine> combine = combination(made.lvalues);
    if (!combine || !is_safe_ahead(base) || !std::ranges::all_of(writes_, is_element)) return false;
    made.combine = *combine;
    model.scatters.push_back(std::move(made));
    return true;
  }

  const AccessPath& path_;
  std::vector<const Access*> writes_, reads_;
};

}  // namespace

Refusal classify_writes(const Analysis& analysis) {
  std::vector<AccessPath> done;
  for (const Access& access : analysis.summary.accesses) {
    const AccessPath path(access.address);
    if (!is_store(access) || access.is_guess || has(done, path)) continue;
    done.push_back(path);
    if (Refusal why = WriteClassifier(analysis, path).run()) return why;
  }
  return {};
}

}  // namespace quartet::compiler
