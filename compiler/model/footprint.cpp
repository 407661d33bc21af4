#include "compiler/model/footprint.h"

#include <algorithm>

#include "compiler/model/device_inputs.h"

namespace quartet::compiler {
namespace {

using Kind = quartet::Access::Kind;

Refusal unknown_elements(const Access& access, const char* danger = "") {
  return {"which elements of " + quoted(access.address) + (access.is_write ? " it writes" : " it reads") +
              " cannot be known before it runs" + danger,
          access.origin.location};
}

class FootprintTracer : Analysis {
 public:
  explicit FootprintTracer(const Analysis& analysis) : Analysis(analysis) {}

  Refusal run() {
    for (const Access& access : summary.accesses)
      if (is_tested(*this, access) && !add(access, Role::none))
        return unknown_elements(access, access.is_write ? ", and they may overlap another row's"
                                                        : ", and they may overlap what it writes");
    for (Scatter& scatter : model.scatters) {
      const auto is_its = [&](const Array& array) {
        return array.use == quartet::Use::scatter && array_base(array.named_by) == scatter.base;
      };
      scatter.array = static_cast<int>(std::ranges::find_if(model.arrays, is_its) - model.arrays.begin());
    }
    // Only an inspector can follow a product's source, and the inspector is about to be settled.
    for (const Access& access : summary.accesses)
      if (purpose.may_fuse && !is_tested(*this, access) && is_source(*this, access)) add(access, Role::none);
    add_remote_reads(false);
    if (purpose.for_device) copied_ = copied_accesses(forall, model);
    if (model.product || model.nest || !model.inspector.touches.empty() ||
        (model.is_sparse && !copied_.empty()))
      add_matrix();
    add_remote_reads(true);
    if (const Access* unknown = add_copied()) return unknown_elements(*unknown);
    plan_inspector(*this);
    mark_read_ahead();
    if (purpose.may_fuse) {
      model.no_fusion = obstacle_to_fusion();
      model.may_fuse = !model.no_fusion;
    }
    if (model.arrays.size() > kMaxAccesses) return "it uses too many arrays that may overlap";
    return {};
  }

 private:
  // Another loop of the group may write any element that this one reads.
  Refusal obstacle_to_fusion() {
    if (model.has_opaque_calls) return "it makes calls whose effects are unknown";
    if (model.stack_bytes > 0 || model.has_variable_arrays)
      return "its variables may need a stack of their own";
    if (!model.scatters.empty() || (model.product && model.product->target))
      return "its rows combine into the same elements";
    if (model.dense_product) return "a kernel does all of its work";
    if (model.is_ordered) return "its rows may depend on one another";
    for (const Access& access : summary.accesses)
      if ((access.address->level > 0 || may_be_element(access)) && !is_tested(*this, access) &&
          !inspected_.contains(&access) &&
          (model.arrays.size() >= kMaxAccesses || !add(access, Role::none, false)))
        return unknown_elements(access);
    return {};
  }

  bool add(const Access& access, Role role, bool may_inspect = true) {
    const std::optional<Array> array = array_of(*this, access, role, may_inspect);
    if (!array) return false;
    const int id = merge(*array);
    listed_.insert(&access);
    if (!array->is_inspected) return true;
    add_touch(*this, access, id);
    inspected_.insert(&access);
    return true;
  }

  // Those that need the inspector come before the matrix, which has all that the inspector reads.
  void add_remote_reads(bool strided) {
    for (const Access& access : summary.accesses) {
      if (!purpose.on_ranks || is_tested(*this, access) || !may_be_remote(access)) continue;
      if (strided != (!is_source(*this, access) && is_strided(*this, access))) continue;
      if (model.arrays.size() >= kMaxAccesses / 2 || !add(access, Role::none))
        model.has_unlisted_reads = true;
    }
  }

  // Lists the rest of what a device would copy. Returns an access that cannot be listed, or null.
  const Access* add_copied() {
    for (const Access& access : summary.accesses)
      if (copied_.contains(&access) && !listed_.contains(&access) && !add(access, Role::none)) return &access;
    return nullptr;
  }

  // A plan keeps on the device only what has a role, also where no inspector reads it.
  void add_copied_matrix(std::set<Term>& done) {
    for (const Access& access : summary.accesses) {
      const Term load = copied_.contains(&access) ? loaded_by(access) : nullptr;
      if (load && (matrix.is_pattern(load) || matrix.is_at_entry(load)) && !done.contains(load) &&
          add_load(load))
        done.insert(load);
    }
    add_copied();
  }

  int merge(const Array& array) {
    const auto known = std::ranges::find_if(model.arrays, [&](const Array& other) {
      return std::tie(other.kind, other.use, other.role, other.address, other.elements, other.spacing,
                      other.is_inspected, other.is_in_source, other.is_at_entry, other.is_at_column) ==
                 std::tie(array.kind, array.use, array.role, array.address, array.elements, array.spacing,
                          array.is_inspected, array.is_in_source, array.is_at_entry, array.is_at_column) &&
             (array.kind == Kind::strided || AccessPath(other.named_by) == AccessPath(array.named_by));
    });
    if (known == model.arrays.end()) {
      model.arrays.push_back(array);
      return static_cast<int>(model.arrays.size()) - 1;
    }
    add_to(*known, array.on_ranks, terms);
    known->has_several |= known->named_by != array.named_by;
    known->is_in_every_row |= array.is_in_every_row;
    return static_cast<int>(known - model.arrays.begin());
  }

  Role role_of(Term load) const {
    if (matrix.is_pattern(load)) return Role::pattern;
    const Entry* const pick = model.product ? model.product->pick() : nullptr;
    if (!matrix.is_at_entry(load) && !(pick && pick->value == load && !pick->picked)) return Role::selection;
    // Values that decide which entries count are part of the pattern.
    bool is_value = model.product || purpose.for_device || (model.nest && model.nest->value == load);
    for (Term term : inspector_terms(*this, false)) is_value = is_value && !contains(term, load);
    return is_value ? Role::values : Role::pattern;
  }

  // A plan can be kept if all that the inspector reads is fingerprinted, or is cheap to compare on each run.
  void add_matrix() {
    const LoopDescription untraced = model;
    const std::set<const Access*> inspected_before = inspected_, listed_before = listed_;
    std::set<Term> done;
    add_copied_matrix(done);
    bool is_kept = true;
    for (std::size_t before = SIZE_MAX; is_kept && before != done.size();) {
      before = done.size();
      plan_inspector(*this);
      for (Term term : inspector_terms(*this, true))
        traverse(term, [&](Term part) {
          if (is_load(part) && part->level > 0 && done.insert(part).second)
            is_kept = is_kept && add_load(part);
          return true;
        });
    }
    model.inspector.has_key = is_kept && has(model.arrays, Role::pattern, &Array::role);
    if (model.inspector.has_key) return drop_repeats(untraced.arrays.size());
    model = untraced;
    inspected_ = inspected_before;
    listed_ = listed_before;
    model.drop_product("its entries depend on more than the matrix");
    for (Array& array : model.arrays) array.is_in_source = false;
  }

  bool add_load(Term load) {
    const Role role = role_of(load);
    if (role == Role::selection && load->level > 1) return false;
    bool is_added = false;
    for (const Access& access : summary.accesses) {
      // The fingerprint reads what is touched, so no guard may be left out.
      if (loaded_by(access) == load && speculation.is_all_safe(access.context.guard))
        is_added |= add(access, role);
    }
    return is_added;
  }

  // What was listed for the dependence test alone, and has since been listed again with its role.
  void drop_repeats(std::size_t first_with_role) {
    std::vector<Touch>& touches = model.inspector.touches;
    const auto has_role = [&](const Touch& touch) {
      return std::ranges::any_of(touches, [&](const Touch& other) {
        return model.arrays[other.array].role != Role::none && other.address == touch.address &&
               other.count == touch.count && other.context.guard == touch.context.guard;
      });
    };
    for (int id = static_cast<int>(first_with_role); id-- > 0;) {
      const auto is_needed = [&](const Touch& touch) { return touch.array == id && !has_role(touch); };
      const Array& array = model.arrays[id];
      const auto has_its_extent = [&](const Array& other) {
        return other.role != Role::none && other.kind == Kind::within && other.named_by == array.named_by;
      };
      const bool is_repeated = array.is_inspected ? std::ranges::none_of(touches, is_needed)
                                                  : array.kind == Kind::within && !array.has_several &&
                                                        std::ranges::any_of(model.arrays, has_its_extent);
      if (!is_repeated) continue;
      std::erase_if(touches, [&](const Touch& touch) { return touch.array == id; });
      model.arrays.erase(model.arrays.begin() + id);
      for (Touch& touch : touches) touch.array -= touch.array > id;
      for (Scatter& scatter : model.scatters) scatter.array -= scatter.array > id;
    }
  }

  // What is read ahead of its row may not be written even by that row.
  void mark_read_ahead() {
    std::vector<Term> ahead = inspector_terms(*this, true);
    ahead.insert(ahead.end(), {rows().start, rows().step, model.bound.limit});
    if (const Term weight = model.row_offset ? model.row_offset : model.row_length;
        weight && purpose.on_ranks)
      ahead.push_back(weight);
    if (model.product) ahead.push_back(model.product->source);
    for (const Array& array : model.arrays) ahead.push_back(array.named_by);
    for (Array& array : model.arrays) {
      const auto reads_it = [&](Term part) {
        return is_load(part) && AccessPath((*part)[0]).overlaps(AccessPath(array.named_by)) &&
               !contains(part, [](Term inner) { return inner->op == Op::symbol; });
      };
      array.is_read_ahead = array.use == quartet::Use::read &&
                            (!array.is_unaliased || purpose.on_ranks || purpose.for_device) &&
                            !array.is_in_source &&
                            std::ranges::any_of(ahead, [&](Term term) { return contains(term, reads_it); });
    }
  }

  std::set<const Access*> inspected_, copied_, listed_;
};

}  // namespace

Refusal trace_footprint(const Analysis& analysis) { return FootprintTracer(analysis).run(); }

}  // namespace quartet::compiler
