#include "compiler/model/mesh_strategy.h"

#include <algorithm>

#include "compiler/model/iteration_order.h"
#include "compiler/summary/access_path.h"

namespace quartet::compiler {
namespace {

using Rows = MeshStrategy::Rows;
using Entries = MeshStrategy::Entries;
using Interchange = MeshStrategy::Interchange;

bool has_ties(Combine combine, Term address) {
  return combine != Combine::sum && combine != Combine::product && address->type->element->is_floating();
}

bool is_other_constant(Term term, std::int64_t value) { return term->op == Op::constant && !term->is(value); }

bool is_only_started(const Carried& cell) { return cell.is_set_by_start && !cell.is_set_by_advance; }

class StrategyChooser {
 public:
  StrategyChooser(const Forall& forall, const LoopDescription& model, const Mapping& mapping)
      : summary_(forall.summary),
        syntax_(forall.syntax),
        tokens_(forall.tokens),
        model_(model),
        mapping_(mapping),
        options_(forall.unit.options),
        method_(mapping.enumerate.is_given() ? mapping.enumerate.arguments[0] : "auto") {
    made_.mapping = mapping;
  }

  MeshStrategy run() {
    if (const std::string reason = why_rows_stay(); !reason.empty())
      return refuse(reason, mapping_.distribute.is_given() || mapping_.onto.is_given());
    const std::string no_entries = why_entries_stay();
    const std::string no_split =
        no_entries.empty() && !model_.product ? model_.nest->fixed_order : no_entries;
    made_.is_column_compressed = !model_.scatters.empty() && no_split.empty();
    made_.splits_entries = splits(made_.is_column_compressed ? 0 : 1);
    if (made_.splits_entries && !no_split.empty())
      return refuse("its rows cannot be split: " + no_split, true);
    const bool needs_entries = method_ != "auto" && method_ != "full";
    if (needs_entries && !no_entries.empty()) return refuse(no_entries, false);
    if (method_ == "full" && is_partial()) return refuse("it skips rows or entries", false);

    choose_rows();
    if (model_.product || needs_entries || made_.splits_entries) choose_entries();
    if (!model_.product) arrange_statements(no_entries.empty());
    made_.groups_indirections = options_.groups_indirections && made_.entries != Entries::as_written;
    return made_;
  }

 private:
  const Loop& rows() const { return summary_.loops[model_.row_loop]; }

  MeshStrategy refuse(const std::string& reason, bool is_distribution) {
    if (!is_distribution)
      made_.unserved = {"enumerate", {reason, mapping_.enumerate.location}};
    else if (mapping_.distribute.is_given())
      made_.unserved = {"distribute", {reason, mapping_.distribute.location}};
    else
      made_.unserved = {"onto", {reason, mapping_.onto.location}};
    return made_;
  }

  std::string why_rows_stay() const {
    if (model_.as_written) return model_.as_written.reason;
    if (model_.is_ordered) return "its rows may depend on earlier ones";
    if (model_.product) return {};
    for (const Scatter& scatter : model_.scatters)
      if (has_ties(scatter.combine, scatter.base))
        return "the order of rows decides between equal values in " + quoted(scatter.base);
    return {};
  }

  std::string why_entries_stay() {
    if (model_.product) return {};
    if (!model_.nest || !model_.nest->column) return model_.no_nest;
    const std::optional<LoopText> text = read_loop(tokens_, summary_.loops[model_.nest->loop].range);
    if (!text) return "its entry loop is not a counted 'for'";
    made_.entry_text = *text;
    return {};
  }

  // With no mesh given, `auto` leaves the entries' dimension whole unless the other is.
  bool splits(int dimension) const {
    const auto spread = [&](int which) {
      return mapping_.distribute.is_given() ? mapping_.distribute.arguments[which] : "auto";
    };
    if (spread(dimension) == "*") return false;
    if (mapping_.onto.is_given()) return mapping_.onto.arguments[dimension] != "1";
    return spread(dimension) != "auto";
  }

  bool has_row_stride() const { return is_other_constant(rows().step, 1) && !rows().step->is(-1); }
  bool is_partial() const {
    const std::optional<Nest>& nest = model_.nest;
    return has_row_stride() || (nest && (is_other_constant(nest->stride, 1) ||
                                         is_other_constant(summary_.terms->add(nest->loff, nest->roff), 1)));
  }

  void choose_rows() {
    if (method_ == "global")
      made_.rows = Rows::global;
    else if (method_ == "local" || method_ == "sparse_table")
      made_.rows = Rows::local;
    else if (method_ == "dense_table" || method_ == "tables" || has_row_stride())
      made_.rows = Rows::dense_table;
    else
      made_.rows = rows().step->op == Op::constant ? Rows::full : Rows::full_or_table;
  }

  // A local CRS holds only the entries that the loop reads, so it serves a partial range too.
  void choose_entries() {
    if (method_ == "auto" || method_ == "full")
      made_.entries = Entries::local_crs;
    else
      made_.entries =
          method_ == "sparse_table" || method_ == "tables" ? Entries::sparse_table : Entries::quartet;
  }

  void arrange_statements(bool has_entries) {
    made_.has_part_for_each_row =
        model_.keeps_last_values() || std::ranges::any_of(model_.reductions, [](const Reduction& r) {
          return has_ties(r.combine, r.address);
        });
    if (!has_entries) return;
    made_.needs_no_turns = made_.splits_entries && !made_.has_part_for_each_row && only_entries_matter();
    if (options_.interchanges_loops && !made_.has_part_for_each_row && find_dense_loop())
      choose_interchange();
    if (made_.entries != Entries::as_written && model_.inspector.has_key) find_texts_of_entry();
  }

  // A read that is made just where it is written, by a name that means the same at the top of the entry loop.
  std::optional<ItemRange> plain_text(const Access& read, const Loop& entries) const {
    namespace tok = clang::tok;
    const std::optional<ItemRange> text =
        read.origin.lvalue.isValid() ? tokens_.find(read.origin.lvalue) : std::nullopt;
    const std::optional<std::size_t> place = tokens_.find(read.origin.location);
    if (!text || !place || !text->contains(*place) || !made_.entry_text.body().contains(text->first))
      return std::nullopt;
    for (std::size_t item = text->first; item < text->end; ++item)
      if (!llvm::is_contained({tok::identifier, tok::kw_this, tok::period, tok::arrow, tok::l_square,
                               tok::r_square, tok::star, tok::plus, tok::minus, tok::numeric_constant},
                              tokens_.kind(item)))
        return std::nullopt;
    const auto is_declared_inside = [&](const Variable& variable) {
      return variable.is_local && variable.level >= entries.depth && mentions(tokens_, *text, variable.name);
    };
    return std::ranges::none_of(summary_.terms->variables(), is_declared_inside) ? text : std::nullopt;
  }

  // The variables that its header moves on must be its own, and be named nowhere else in its body.
  void find_texts_of_entry() {
    const Nest& nest = *model_.nest;
    std::vector<ItemRange> columns, values;
    for (const Access& access : summary_.accesses) {
      const Term load = loaded_by(access);
      if (!load || (load != nest.column && load != nest.value)) continue;
      const std::optional<ItemRange> text = plain_text(access, summary_.loops[nest.loop]);
      const auto writes_it = [&](const Access& other) {
        return other.is_write && other.address == access.address;
      };
      if (!text || std::ranges::any_of(summary_.accesses, writes_it)) return;
      add_once(load == nest.column ? columns : values, *text);
    }
    for (std::size_t item = syntax_.body.first; item < syntax_.body.end; ++item) {
      const auto has_it = [&](ItemRange text) { return text.contains(item); };
      const auto needs_it = [&](const Advancing& each) {
        return !each.variable->is_local || mentions(tokens_, {item, item + 1}, each.variable->name);
      };
      if (!has_it(made_.entry_text.header) && std::ranges::none_of(columns, has_it) &&
          std::ranges::none_of(values, has_it) && std::ranges::any_of(nest.advancing, needs_it))
        return;
    }
    made_.column_texts = std::move(columns);
    made_.value_texts = std::move(values);
  }

  // Then each processor can run the whole body on its own entries.
  bool only_entries_matter() const {
    const Loop& entries = summary_.loops[model_.nest->loop];
    const auto is_by_entry = [&](const Access& access) {
      return summary_.is_inside(access.context.loop, model_.nest->loop);
    };
    for (const Access& store : summary_.accesses) {
      const auto meets_it_outside = [&](const Access& other) {
        return !is_by_entry(other) && AccessPath(other.address).overlaps(AccessPath(store.address));
      };
      if (is_store(store) &&
          (!is_by_entry(store) || std::ranges::any_of(summary_.accesses, meets_it_outside)))
        return false;
    }
    // A loop around the entries is run once for each block.
    for (int id = entries.context.loop; id != model_.row_loop; id = summary_.loops[id].context.loop)
      if (!why_order_matters(summary_, model_, id).empty()) return false;
    const auto is_result = [&](Term cell) { return is_read_after(model_, entries, cell); };
    return model_.reductions.empty() && !model_.has_opaque_calls &&
           std::ranges::none_of(entries.written, is_result);
  }

  // It must be all of a row's body, and the same in each row.
  bool find_dense_loop() {
    const int id = summary_.loops[model_.nest->loop].context.loop;
    const Loop& dense = summary_.loops[id];
    if (id == model_.row_loop || dense.context.loop != model_.row_loop || dense.is_in_helper) return false;
    const std::optional<LoopText> text = read_loop(tokens_, dense.range);
    const std::optional<Bound> bound = solve(dense, dense.condition, *summary_.terms);
    if (!text || !bound || text->whole.first != text->header.first ||
        !holds_only(tokens_, syntax_.body, text->whole))
      return false;
    const auto is_own_counter = [&](const Carried& cell) {
      return !cell.is_set_by_advance || (cell.head == dense.counter && AccessPath(cell.cell).is_local());
    };
    const auto is_named = [&](const Advancing& each) {
      return mentions(tokens_, text->header, each.variable->name);
    };
    made_.dense_loop = id;
    made_.dense_text = *text;
    return dense.start->level == 0 && dense.step->level == 0 && bound->limit->level == 0 &&
           dense.leaves->is(0) && !dense.has_jump_out && !dense.header_writes_memory &&
           !dense.condition_has_effects && !model_.has_opaque_calls && syntax_.range.end == 0 &&
           std::ranges::all_of(dense.carried, is_own_counter) &&
           std::ranges::none_of(dense.carried, is_only_started) &&
           std::ranges::none_of(model_.advancing, is_named) &&
           std::ranges::none_of(model_.nest->advancing, is_named);
  }

  // The dense loop goes innermost if it steps through neighbours of what a column picks, and otherwise
  // outermost, so that one dense column at a time stays in cache.
  void choose_interchange() {
    const Loop& dense = summary_.loops[made_.dense_loop];
    const auto picked = std::ranges::find_if(summary_.accesses, [&](const Access& access) {
      return access.address->op == Op::element && contains(access.address, model_.nest->column) &&
             contains(access.address, dense.counter);
    });
    if (picked == summary_.accesses.end()) return;
    if (std::abs(Linear((*picked->address)[1]).parts[dense.counter]) != 1) {
      if (why_variables_need_order(summary_, model_, made_.dense_loop).empty() && model_.privates.empty())
        made_.interchange = Interchange::outside_rows;
    } else if (can_go_inside_entries(dense)) {
      made_.interchange = Interchange::inside_entries;
      if (made_.entries == Entries::as_written) choose_entries();
    }
  }

  bool can_go_inside_entries(const Loop& dense) const {
    const Loop& entries = summary_.loops[model_.nest->loop];
    const auto is_declared_too = [&](const Term cell) {
      const Variable* variable = AccessPath(cell).variable();
      return variable->level == entries.depth - 1 && variable->is_local &&
             !has(model_.nest->advancing, variable, &Advancing::variable);
    };
    return holds_only(tokens_, made_.dense_text.body(), made_.entry_text.whole) &&
           !mentions(tokens_, made_.entry_text.header, dense.counter_name) &&
           model_.nest->fixed_order.empty() && std::ranges::none_of(entries.carried, is_only_started) &&
           std::ranges::none_of(entries.written, is_declared_too) &&
           why_order_matters(summary_, model_, made_.dense_loop).empty();
  }

  const Summary& summary_;
  const ForallSyntax& syntax_;
  const Tokens& tokens_;
  const LoopDescription& model_;
  const Mapping& mapping_;
  const Options& options_;
  const std::string method_;
  MeshStrategy made_;
};

}  // namespace

MeshStrategy choose_mesh_strategy(const Forall& forall, const LoopDescription& model,
                                  const Mapping& mapping) {
  return StrategyChooser(forall, model, mapping).run();
}

}  // namespace quartet::compiler
