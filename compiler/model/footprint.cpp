// The footprint: the memory that the overlap test and the fingerprint must know of, and the walk that finds
// what cannot be told from a formula.
#include <algorithm>

#include "compiler/model/arrays.h"
#include "compiler/model/device_inputs.h"
#include "compiler/model/rank_facts.h"
#include "compiler/model/walk.h"
#include "compiler/summary/region.h"

namespace quartet::compiler {
namespace {

using Kind = quartet::Access::Kind;

class FootprintTracer {
 public:
  explicit FootprintTracer(Analysis& analysis)
      : analysis_(analysis), summary_(analysis.summary), model_(analysis.model) {}

  std::string run() {
    for (const Access& access : summary_.accesses)
      if (is_tested(analysis_, access) && !add(access, Role::none))
        return "which elements of " + quoted(access.address) + " it " +
               (access.is_write ? "writes" : "reads") +
               " cannot be known before it runs, and they may overlap " +
               (access.is_write ? "another row's" : "what it writes");
    for (Scatter& scatter : model_.scatters) {
      const auto is_its = [&](const Array& array) {
        return array.use == quartet::Use::scatter && array_base(array.named_by) == scatter.base;
      };
      scatter.array = static_cast<int>(std::ranges::find_if(model_.arrays, is_its) - model_.arrays.begin());
    }
    // Only a walk can follow a product's source, and the walk is about to be settled.
    for (const Access& access : summary_.accesses)
      if (analysis_.options.may_fuse && !is_tested(analysis_, access) && is_source(analysis_, access))
        add(access, Role::none);
    add_remote_reads(false);
    if (analysis_.options.for_device) copied_ = copied_accesses(summary_, model_);
    if (model_.product || model_.nest || !model_.walk.touches.empty() ||
        (model_.is_sparse && !copied_.empty()))
      add_matrix();
    add_remote_reads(true);
    if (const Access* unknown = add_copied())
      return "which elements of " + quoted(unknown->address) + " it reads cannot be known before it runs";
    plan_walk(analysis_);
    mark_steering();
    if (analysis_.options.may_fuse) {
      model_.no_fusion = obstacle_to_fusion();
      model_.may_fuse = model_.no_fusion.empty();
    }
    if (model_.arrays.size() > kMaxAccesses) return "it uses too many arrays that may overlap";
    return {};
  }

 private:
  // Another loop of the group may write any element that this one reads.
  std::string obstacle_to_fusion() {
    if (model_.has_opaque_calls) return "it makes calls whose effects are unknown";
    if (model_.stack_bytes > 0 || model_.has_variable_arrays)
      return "its variables may need a stack of their own";
    if (!model_.scatters.empty() || (model_.product && model_.product->target))
      return "its rows combine into the same elements";
    if (model_.block) return "a kernel does all of its work";
    if (model_.is_ordered) return "its rows may depend on one another";
    for (const Access& access : summary_.accesses)
      if ((access.address->level > 0 || may_be_element(access)) && !is_tested(analysis_, access) &&
          !walked_.contains(&access) &&
          (model_.arrays.size() >= kMaxAccesses || !add(access, Role::none, false)))
        return "which elements of " + quoted(access.address) + " it reads cannot be known before it runs";
    return {};
  }

  bool add(const Access& access, Role role, bool may_walk = true) {
    const std::optional<Array> array = array_of(analysis_, access, role, may_walk);
    if (!array) return false;
    const int id = merge(*array);
    listed_.insert(&access);
    if (!array->is_walked) return true;
    add_touch(analysis_, access, id);
    walked_.insert(&access);
    return true;
  }

  // Those that need the walk come before the matrix, which has all that the walk reads.
  void add_remote_reads(bool strided) {
    for (const Access& access : summary_.accesses) {
      if (!analysis_.options.on_ranks || is_tested(analysis_, access) || !may_be_remote(access)) continue;
      if (strided != (!is_source(analysis_, access) && is_strided(analysis_, access))) continue;
      if (model_.arrays.size() >= kMaxAccesses / 2 || !add(access, Role::none))
        model_.has_unlisted_reads = true;
    }
  }

  // Lists the rest of what a device would copy. Returns an access that cannot be listed, or null.
  const Access* add_copied() {
    for (const Access& access : summary_.accesses)
      if (copied_.contains(&access) && !listed_.contains(&access) && !add(access, Role::none)) return &access;
    return nullptr;
  }

  // A plan keeps on the device only what has a role, also where no walk reads it.
  void add_copied_matrix(std::set<Term>& done) {
    for (const Access& access : summary_.accesses) {
      const Term load = copied_.contains(&access) ? loaded_by(access) : nullptr;
      if (load && (analysis_.matrix.is_pattern(load) || analysis_.matrix.is_by_entry(load)) &&
          !done.contains(load) && add_load(load))
        done.insert(load);
    }
    add_copied();
  }

  int merge(const Array& array) {
    const auto known = std::ranges::find_if(model_.arrays, [&](const Array& other) {
      return std::tie(other.kind, other.use, other.role, other.address, other.elements, other.spacing,
                      other.is_walked, other.is_per_column, other.is_by_entry, other.is_by_column) ==
                 std::tie(array.kind, array.use, array.role, array.address, array.elements, array.spacing,
                          array.is_walked, array.is_per_column, array.is_by_entry, array.is_by_column) &&
             (array.kind == Kind::strided || Region(other.named_by) == Region(array.named_by));
    });
    if (known == model_.arrays.end()) {
      model_.arrays.push_back(array);
      return static_cast<int>(model_.arrays.size()) - 1;
    }
    add_to(*known, array.on_ranks, analysis_.terms);
    known->has_several = known->has_several || known->named_by != array.named_by;
    known->is_in_every_row = known->is_in_every_row || array.is_in_every_row;
    return static_cast<int>(known - model_.arrays.begin());
  }

  Role role_of(Term load) const {
    if (analysis_.matrix.is_pattern(load)) return Role::pattern;
    if (!analysis_.matrix.is_by_entry(load)) return Role::selection;
    // Values that decide which entries count are part of the pattern.
    bool is_value = model_.product.has_value();
    for (Term term : walk_terms(analysis_, false)) is_value = is_value && !contains(term, load);
    return is_value ? Role::values : Role::pattern;
  }

  // A plan can be kept if all that the walk reads is fingerprinted, or is cheap to compare on each run.
  void add_matrix() {
    const LoopModel untraced = model_;
    const std::set<const Access*> walked_before = walked_, listed_before = listed_;
    std::set<Term> done;
    add_copied_matrix(done);
    bool is_kept = true;
    for (std::size_t before = SIZE_MAX; is_kept && before != done.size();) {
      before = done.size();
      plan_walk(analysis_);
      for (Term load : walk_loads(analysis_))
        if (load->level > 0 && done.insert(load).second) is_kept = is_kept && add_load(load);
    }
    model_.walk.has_key = is_kept && std::ranges::count(model_.arrays, Role::pattern, &Array::role) > 0;
    if (model_.walk.has_key) return drop_repeats(untraced.arrays.size());
    model_ = untraced;
    walked_ = walked_before;
    listed_ = listed_before;
    if (model_.product) model_.no_product = "its entries depend on more than the matrix";
    model_.product.reset();
    if (model_.csr) model_.csr->gives_terms = false;
    for (Array& array : model_.arrays) array.is_per_column = false;
  }

  bool add_load(Term load) {
    const Role role = role_of(load);
    if (role == Role::selection && load->level > 1) return false;
    bool is_added = false;
    for (const Access& access : summary_.accesses) {
      // The fingerprint reads what is touched, so no guard may be left out.
      if (loaded_by(access) != load || !analysis_.foresight.knows_all(access.context.guard) ||
          !add(access, role))
        continue;
      is_added = true;
    }
    return is_added;
  }

  // What was listed for the overlap test alone, and has since been listed again with its role.
  void drop_repeats(std::size_t first_with_role) {
    std::vector<Touch>& touches = model_.walk.touches;
    const auto has_role = [&](const Touch& touch) {
      return std::ranges::any_of(touches, [&](const Touch& other) {
        return model_.arrays[other.array].role != Role::none && other.address == touch.address &&
               other.count == touch.count && other.context.guard == touch.context.guard;
      });
    };
    for (int id = static_cast<int>(first_with_role); id-- > 0;) {
      const auto is_needed = [&](const Touch& touch) { return touch.array == id && !has_role(touch); };
      const Array& array = model_.arrays[id];
      const auto has_its_extent = [&](const Array& other) {
        return other.role != Role::none && other.kind == Kind::within && other.named_by == array.named_by;
      };
      const bool is_repeated = array.is_walked ? std::ranges::none_of(touches, is_needed)
                                               : array.kind == Kind::within && !array.has_several &&
                                                     std::ranges::any_of(model_.arrays, has_its_extent);
      if (!is_repeated) continue;
      std::erase_if(touches, [&](const Touch& touch) { return touch.array == id; });
      model_.arrays.erase(model_.arrays.begin() + id);
      for (Touch& touch : touches) touch.array -= touch.array > id;
      for (Scatter& scatter : model_.scatters) scatter.array -= scatter.array > id;
    }
  }

  // What is read ahead of its row may not be written even by that row.
  void mark_steering() {
    const Loop& rows = analysis_.rows();
    std::vector<Term> ahead = walk_terms(analysis_, true);
    ahead.insert(ahead.end(), {rows.start, rows.step, model_.bound.limit});
    if (const Term weight = model_.row_offset ? model_.row_offset : model_.row_length;
        weight && analysis_.options.on_ranks)
      ahead.push_back(weight);
    if (model_.product) ahead.push_back(model_.product->source);
    for (const Array& array : model_.arrays) ahead.push_back(array.named_by);
    for (Array& array : model_.arrays) {
      const auto reads_it = [&](Term part) {
        return is_load(part) && Region((*part)[0]).overlaps(Region(array.named_by)) &&
               !contains(part, [](Term inner) { return inner->op == Op::symbol; });
      };
      array.steers = array.use == quartet::Use::read &&
                     (!array.is_apart || analysis_.options.on_ranks || analysis_.options.for_device) &&
                     !array.is_per_column &&
                     std::ranges::any_of(ahead, [&](Term term) { return contains(term, reads_it); });
    }
  }

  Analysis& analysis_;
  const Summary& summary_;
  LoopModel& model_;
  std::set<const Access*> walked_, copied_, listed_;
};

}  // namespace

std::string trace_footprint(Analysis& analysis) { return FootprintTracer(analysis).run(); }

}  // namespace quartet::compiler
