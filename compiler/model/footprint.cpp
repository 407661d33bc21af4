// The footprint: the memory that the overlap test and the fingerprint must know of, and the walk that finds
// what cannot be told from a formula.
#include <algorithm>

#include "compiler/model/block_terms.h"
#include "compiler/model/device_inputs.h"
#include "compiler/model/rank_facts.h"
#include "compiler/model/walk.h"
#include "compiler/summary/region.h"

namespace quartet::compiler {
namespace {

using Kind = quartet::Access::Kind;

// Wrapping at 32 bits would put an index far outside any array.
Term unwrapped(Term index) {
  return index->op == Op::convert && index->type->kind == Type::Kind::integer && index->type->bytes == 4 &&
                 (*index)[0]->type->is_integer()
             ? (*index)[0]
             : index;
}

class FootprintTracer {
 public:
  explicit FootprintTracer(Analysis& analysis)
      : analysis_(analysis), summary_(analysis.summary), terms_(analysis.terms), model_(analysis.model) {}

  std::string run() {
    for (const Access& access : summary_.accesses)
      if (is_tested(access) && !add(access, Role::none))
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
      if (analysis_.options.may_fuse && !is_tested(access) && is_source(access)) add(access, Role::none);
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
    find_hot_scalars();
    if (analysis_.options.may_fuse) {
      model_.no_fusion = obstacle_to_fusion();
      model_.may_fuse = model_.no_fusion.empty();
    }
    if (model_.arrays.size() > kMaxAccesses) return "it uses too many arrays that may overlap";
    return {};
  }

 private:
  // Writes to a variable that nothing can point at need no test.
  static bool is_shared_write(const Access& access) {
    const Variable* variable = Region(access.address).variable();
    return access.is_write && !access.is_guess() &&
           !(is_cell(access.address) && !variable->is_reference && !variable->may_be_aliased);
  }

  bool is_tested(const Access& access) const {
    if (access.is_write) return is_shared_write(access);
    return std::ranges::any_of(summary_.accesses, [&](const Access& write) {
      return is_shared_write(write) &&
             may_overlap(access.address, write.address, analysis_.options.strict_aliasing);
    });
  }

  quartet::Use use_of(const Access& access) const {
    const auto writes_it = [&](const Access& other) {
      return is_shared_write(other) && other.address == access.address;
    };
    if (std::ranges::none_of(summary_.accesses, writes_it)) return quartet::Use::read;
    if (is_cell(access.address) ||
        std::ranges::count(model_.reductions, access.address, &Reduction::address) > 0)
      return quartet::Use::reduce;
    return std::ranges::count(model_.scatters, array_base(access.address), &Scatter::base) > 0
               ? quartet::Use::scatter
               : quartet::Use::write;
  }

  bool is_affine(Term address) const {
    if (address->level == 0) return true;
    if (address->op == Op::member || address->op == Op::first) return is_affine((*address)[0]);
    if (address->op != Op::element || !is_affine((*address)[0])) return false;
    const Term counter = analysis_.rows().counter;
    return std::ranges::all_of(Linear(unwrapped((*address)[1])).parts, [&](const auto& scaled) {
      const std::vector<Term> factors =
          scaled.first->op == Op::product ? scaled.first->operands : std::vector{scaled.first};
      return std::ranges::count(factors, counter) <= 1 && std::ranges::all_of(factors, [&](Term factor) {
               return factor == counter || factor->level == 0;
             });
    });
  }

  // One element for each row, or a window that an inner loop of fixed length sweeps.
  bool make_strided(const Access& access, Array& array) const {
    Touch touch{access.context, 0, access.address, access.count};
    while (touch.address->level > 1 && widen_to_run(analysis_, touch, false)) {
    }
    if (!touch.count || !is_affine(touch.address) || !analysis_.knows_ahead(touch.count) ||
        !analysis_.foresight.knows(touch.address, body_guard(analysis_.rows())))
      return false;
    array.kind = Kind::strided;
    array.address = touch.address;
    array.elements = touch.count;
    array.is_in_every_row = touch.context.guard == body_guard(analysis_.rows());
    return true;
  }

  // The std::vector or array that an address lies in.
  Term owner_of(Term address) const {
    const Term base = array_base(address);
    const bool is_owned =
        base->op == Op::data || (base->op == Op::first && (*base)[0]->type->element->bytes > 0);
    return is_owned && analysis_.knows_ahead(base) ? (*base)[0] : nullptr;
  }

  // Beside CSR arrays, the runtime can bound what is indexed by entry or by column without the walk.
  void set_base(const Access& access, Array& array) const {
    const Term base = array_base(access.address);
    array.address = analysis_.knows_ahead(base) ? base : nullptr;
    if (array.is_per_column && model_.product->source_pointer) array.address = model_.product->source_pointer;
    if (!model_.csr || array.use != quartet::Use::read || !access.count || !access.count->is(1)) return;
    const Term by_entry = shifted_base(analysis_, access.address, model_.csr->position);
    const Term by_column = shifted_base(analysis_, access.address, model_.csr->column);
    if (by_entry || by_column) array.address = by_entry ? by_entry : by_column;
    array.is_by_entry = by_entry != nullptr;
    array.is_by_column = by_column != nullptr;
    if (!by_entry && !by_column && !model_.is_ordered) set_block_base(access, array);
  }

  // As in x[column * ld + k], for a few k.
  void set_block_base(const Access& access, Array& array) const {
    const auto set = [&](const DenseBlock& block, Term width) {
      if (!analysis_.knows_ahead(block.base) || !analysis_.knows_ahead(block.spacing) ||
          !analysis_.knows_ahead(width) || block.spacing->is(0))
        return;
      array.address = block.base;
      array.is_by_column = true;
      array.spacing = block.spacing;
      array.elements = width;
    };
    if (model_.block && model_.block->source_element == access.address)
      return set(model_.block->source, model_.block->width);
    Touch run{access.context, 0, access.address, access.count};
    if (!widen_to_run(analysis_, run, false) || run.address->op != Op::element) return;
    const Term column = model_.csr->column;
    if (const Term spacing = spacing_of(terms_, run.address, column, run.address->type->element))
      set({terms_.substitute(run.address, column, terms_.constant(0)), spacing}, run.count);
  }

  bool is_source(const Access& access) const {
    const std::optional<Product>& product = model_.product;
    if (!product || access.is_write || access.address->level == 0) return false;
    return std::ranges::any_of(product->entries, [&](const Entry& entry) {
      return contains(product->source, [&](Term part) {
        return reads_memory(part) &&
               terms_.substitute((*part)[0], product->column_symbol, entry.column) == access.address;
      });
    });
  }

  bool is_written(const Region& region) const {
    return std::ranges::any_of(summary_.accesses, [&](const Access& write) {
      return is_shared_write(write) && Region(write.address).overlaps(region);
    });
  }

  // Another loop of the group may write any element that this one reads.
  std::string obstacle_to_fusion() {
    if (model_.has_opaque_calls) return "it makes calls whose effects are unknown";
    if (!model_.scatters.empty() || (model_.product && model_.product->target))
      return "its rows combine into the same elements";
    if (model_.block) return "a kernel does all of its work";
    if (model_.is_ordered) return "its rows may depend on one another";
    for (const Access& access : summary_.accesses)
      if (access.address->level > 0 && !is_tested(access) && !walked_.contains(&access) &&
          (model_.arrays.size() >= kMaxAccesses || !add(access, Role::none, false)))
        return "which elements of " + quoted(access.address) + " it reads cannot be known before it runs";
    return {};
  }

  bool add(const Access& access, Role role, bool may_walk = true) {
    Array array{.use = use_of(access), .role = role, .named_by = access.address};
    array.is_apart = !is_tested(access);
    array.is_per_column = is_source(access);
    const bool may_stride = role == Role::none && array.use != quartet::Use::scatter &&
                            !(array.is_per_column && !model_.product->target) &&
                            !needs_walk_on_ranks(access, array.use);
    const bool on_ranks = analysis_.options.on_ranks;
    if (!may_stride || !make_strided(access, array)) {
      const Term at_column = on_ranks && array.is_per_column ? base_at_column(analysis_, access) : nullptr;
      const Term owner = at_column ? nullptr : owner_of(access.address);
      array.kind = owner ? Kind::within : Kind::walked;
      array.address = owner;
      if (!owner) set_base(access, array);
      if (at_column && std::exchange(array.address, at_column) != at_column) array.is_by_column = false;
      // A read that cannot be followed may still be cleared by its container.
      const bool needs_walk = on_ranks || !owner || role != Role::none || is_written(Region(access.address));
      array.is_walked = may_walk && needs_walk && can_touch(analysis_, access);
      if (!array.is_walked && (!owner || array.use != quartet::Use::read || role != Role::none)) return false;
    }
    array.is_in_every_row = array.is_in_every_row && (access.is_write || array.use == quartet::Use::read);
    if (on_ranks) array.on_ranks = describe_for_ranks(analysis_, access, array, owner_of(access.address));
    const int id = merge(array);
    listed_.insert(&access);
    if (!array.is_walked) return true;
    add_touch(analysis_, access, id);
    walked_.insert(&access);
    return true;
  }

  // Those that need the walk come before the matrix, which has all that the walk reads.
  void add_remote_reads(bool strided) {
    for (const Access& access : summary_.accesses) {
      if (!analysis_.options.on_ranks || is_tested(access) || !may_be_remote(access)) continue;
      Array probe;
      if (strided != (!is_source(access) && make_strided(access, probe))) continue;
      if (model_.arrays.size() >= kMaxAccesses / 2 || !add(access, Role::none))
        model_.has_unlisted_reads = true;
    }
  }

  // Ranks exchange what a write names, so one that some rows skip is better followed by the walk.
  bool needs_walk_on_ranks(const Access& access, quartet::Use use) const {
    return analysis_.options.on_ranks && use == quartet::Use::write && access.address->level > 0 &&
           !owner_of(access.address) && !exists_in_every_row(analysis_, access) &&
           can_touch(analysis_, access);
  }

  // Lists the rest of what a device would copy. Returns an access that cannot be listed, or null.
  const Access* add_copied() {
    for (const Access& access : summary_.accesses)
      if (copied_.contains(&access) && !listed_.contains(&access) && !add(access, Role::none)) return &access;
    return nullptr;
  }

  // A hold keeps on the device only what has a role, also where no walk reads it.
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
    add_to(*known, array.on_ranks);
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
      if (role != Role::selection) model_.matrix_reads.push_back(access.origin.location);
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

  void find_hot_scalars() {
    for (const Access& read : summary_.accesses) {
      const Variable* variable = read.address->variable;
      if (read.is_write || !variable || !variable->type->is_number() || variable->is_reference ||
          !variable->is_shadowable || variable->may_be_aliased ||
          std::ranges::count(model_.hot_scalars, variable) > 0 || !analysis_.is_in_rows(read.context))
        continue;
      const auto writes = [&](const std::function<bool(const Access&)>& matters) {
        return std::ranges::any_of(summary_.accesses,
                                   [&](const Access& write) { return write.is_write && matters(write); });
      };
      if (!writes([&](const Access& write) { return write.address == read.address; }) &&
          writes([&](const Access& write) {
            return !is_cell(write.address) && types_may_alias(write.address->type->element, variable->type);
          }))
        model_.hot_scalars.push_back(variable);
    }
  }

  Analysis& analysis_;
  const Summary& summary_;
  Terms& terms_;
  LoopModel& model_;
  std::set<const Access*> walked_, copied_, listed_;
};

}  // namespace

std::string trace_footprint(Analysis& analysis) { return FootprintTracer(analysis).run(); }

}  // namespace quartet::compiler
