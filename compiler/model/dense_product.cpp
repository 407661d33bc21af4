// Finds a forall that does nothing but multiply the matrix by a dense block. A *lane* is one column of the
// block. All of a row's writes are followed, in their order, for one lane that stands for all.
#include <algorithm>
#include <utility>

#include "compiler/model/steps.h"

namespace quartet::compiler {
namespace {

// One lane's value: alpha * (0 + the row's sum) + beta * addend, of which any part may be missing. A null
// factor is 1.
struct Blend {
  bool has_zero = false;  // which turns a sum of -0 into +0
  bool has_sum = false;
  Term alpha = nullptr;
  Term addend = nullptr;  // the address of its lane 0
  Term beta = nullptr;
};

// The factor of the blend's only part. Null if it has more, for a factor is not distributed over a sum.
Term* sole_factor(std::optional<Blend>& blend) {
  if (!blend || blend->has_sum == (blend->addend != nullptr)) return nullptr;
  if (blend->has_sum) return &blend->alpha;
  return blend->has_zero ? nullptr : &blend->beta;
}

// These give nothing if an operand is missing, or if the result would take more than reassociation to write
// as a Blend.
std::optional<Blend> added(const std::optional<Blend>& left, const std::optional<Blend>& right) {
  if (!left || !right || (left->has_sum && right->has_sum) || (left->addend && right->addend))
    return std::nullopt;
  Blend total = left->has_sum ? *left : *right;
  const Blend& other = left->has_sum ? *right : *left;
  if (other.has_zero && total.alpha) return std::nullopt;
  total.has_zero |= other.has_zero;
  if (other.addend) {
    total.addend = other.addend;
    total.beta = other.beta;
  }
  return total;
}

std::optional<Blend> scaled(std::optional<Blend> blend, Term factor) {
  Term* const own = sole_factor(blend);
  if (!own || *own || factor->level > 0) return std::nullopt;
  *own = factor;
  return blend;
}

std::optional<Blend> negated(Terms& terms, std::optional<Blend> blend, const Type* scalar) {
  Term* const own = sole_factor(blend);
  if (!own) return std::nullopt;
  *own = *own ? terms.negate(scalar, *own) : terms.convert(scalar, terms.constant(-1));
  return blend;
}

// In the order in which a row makes them, those to its own arrays included.
std::vector<const Access*> writes_of(const Summary& summary) {
  std::vector<const Access*> writes;
  auto local = summary.local_writes.begin();
  for (std::size_t k = 0; k <= summary.accesses.size(); ++k) {
    for (; local != summary.local_writes.end() && local->accesses_before == k; ++local)
      writes.push_back(&local->write);
    if (k < summary.accesses.size() && is_store(summary.accesses[k])) writes.push_back(&summary.accesses[k]);
  }
  return writes;
}

class DenseProductFinder : Analysis {
 public:
  DenseProductFinder(const Analysis& analysis, int entry_loop, const CsrArrays& csr)
      : Analysis(analysis), entry_loop_(entry_loop), csr_(csr), writes_(writes_of(summary)) {}

  void run() {
    if (!find_width() || !std::ranges::all_of(writes_, [&](const Access* write) { return follow(*write); }) ||
        !output_ || !output_->has_sum)
      return;
    product_.alpha = output_->alpha;
    product_.beta = output_->beta;
    product_.starts_at_zero = output_->has_zero;
    if (!place(output_address_, rows().counter, product_.output) ||
        (output_->addend && !place(output_->addend, rows().counter, product_.addend)))
      return;
    const auto is_known = [&](Term term) { return !term || is_fixed(term); };
    if (!std::ranges::all_of(std::vector{product_.scale, product_.alpha, product_.beta, csr_.values},
                             is_known))
      return;
    model.dense_product = product_;
    model.csr = csr_;
  }

 private:
  // Every loop but the entry loop must run over all lanes, and none may be skipped or cut short.
  bool find_width() {
    for (int id = 0; id < std::ssize(summary.loops); ++id) {
      const Loop& loop = summary.loops[id];
      if (id == model.row_loop) continue;
      if (!is_in_rows(loop.context) || !is_unconditional(loop.context) || !loop.leaves->is(0) ||
          loop.header_writes_memory)
        return false;
      if (id == entry_loop_) continue;
      const Term count = trip_count(loop, terms);
      if (!count || !loop.step->is(1) || lane_loop(loop.context.loop) ||
          (product_.width && product_.width != count))
        return false;
      product_.width = count;
    }
    guard_ = in_row();
    extend(guard_, csr_.premise);
    return product_.width && is_fixed(product_.width);
  }

  bool is_fixed(Term term) const { return term->level == 0 && speculation.is_safe(term, guard_); }
  bool is_unconditional(const Context& context) const {
    return context.guard == body_guard(summary.loops[context.loop]);
  }

  // The loop over the lanes that is, or is around, this one.
  const Loop* lane_loop(int id) const {
    if (id == entry_loop_) id = summary.loops[id].context.loop;
    return id == model.row_loop ? nullptr : &summary.loops[id];
  }

  // Where lane 0 is, if the address moves on by one element with each lane.
  Term first_lane(Term address, const Context& context) const {
    const Loop* const lanes = lane_loop(context.loop);
    if (!lanes) return nullptr;
    const Term first = terms.substitute(address, lanes->counter, lanes->start);
    return terms.element(first, terms.subtract(lanes->counter, lanes->start)) == address ? first : nullptr;
  }

  bool place(Term address, Term index, DenseBlock& block) const {
    block = {terms.substitute(address, index, terms.constant(0)),
             spacing_of(terms, address, index, address->type->element)};
    return address->type->element == scalar_ && block.spacing && is_fixed(block.base) &&
           is_fixed(block.spacing);
  }

  // A read of a local array does not tell which writes came before it, so it must be the only one at hand.
  bool is_alone(const Access& write) const {
    int outermost = write.context.loop;
    while (summary.loops[outermost].depth > 2) outermost = summary.loops[outermost].context.loop;
    return outermost == model.row_loop || std::ranges::count_if(writes_, [&](const Access* other) {
                                            return summary.is_inside(other->context.loop, outermost);
                                          }) == 1;
  }

  bool follow(const Access& write) {
    if (!is_in_rows(write.context) || !is_unconditional(write.context)) return false;
    return AccessPath(write.address).is_local() ? follow_local(write) : follow_output(write);
  }

  // A local array starts with no value, so once only zeros have been written, any element that is read is
  // zero.
  bool follow_local(const Access& write) {
    if (!is_alone(write)) return false;
    if (write.is_clearing || (write.value && is_positive_zero(write.value))) {
      if (local_address_) return false;
      local_ = Blend{.has_zero = true};
      return true;
    }
    const Term first = first_lane(write.address, write.context);
    if (!local_ || !first || first->level > 0 || (local_address_ && local_address_ != first)) return false;
    local_address_ = first;
    local_ = stored_by(write, local_read(write));
    return local_.has_value();
  }

  bool follow_output(const Access& write) {
    const bool clears =
        write.is_clearing && write.count == product_.width && write.context.loop == model.row_loop;
    const Term first = clears ? write.address : first_lane(write.address, write.context);
    if (!first || (output_address_ && output_address_ != first)) return false;
    if (!output_address_) output_ = Blend{.addend = first};
    output_address_ = first;
    product_.skips_empty_rows &= summary.is_inside(write.context.loop, entry_loop_);
    output_ = clears ? Blend{.has_zero = true} : stored_by(write, write.previous);
    return output_.has_value();
  }

  // The read of this lane of the local array, in the value that is written.
  Term local_read(const Access& write) const {
    Term read = nullptr;
    const auto is_it = [&](Term part) {
      if (part->op == Op::unknown && part->operands.size() == 1 && part->type == (*part)[0]->type->element &&
          part->level == summary.loops[write.context.loop].depth &&
          first_lane((*part)[0], write.context) == local_address_)
        read = part;
      return read != nullptr;
    };
    return local_address_ && write.value && is_alone(write) && depends_on(summary, write.value, is_it)
               ? read
               : nullptr;
  }

  // `old` is what the write replaces.
  std::optional<Blend> stored_by(const Access& write, Term old) {
    if (!write.value || !has_real_kernel(write.value->type) || (scalar_ && scalar_ != write.value->type))
      return std::nullopt;
    scalar_ = write.value->type;
    if (!summary.is_inside(write.context.loop, entry_loop_)) return blend_of(write.value, write);
    return old ? with_sum(blend_of(old, write), write.value, old, write.context) : std::nullopt;
  }

  std::optional<Blend> blend_of(Term term, const Access& write) {
    if (term->type != scalar_) return std::nullopt;
    if (term == write.previous) return output_;
    if (term == local_read(write)) return local_;
    if (is_positive_zero(term)) return Blend{.has_zero = true};
    if (term->op == Op::after && term->number == entry_loop_) {
      const Carried& sum = *summary.loops[entry_loop_].find((*term)[0]);
      return with_sum(blend_of(sum.initial, write), sum.last, sum.head, write.context);
    }
    if (term->op == Op::load) {
      const Term first = first_lane((*term)[0], write.context);
      return first && !is_written(first) ? std::optional(Blend{.addend = first}) : std::nullopt;
    }
    if (term->op == Op::negate) return negated(terms, blend_of((*term)[0], write), scalar_);
    if (term->op != Op::binary) return std::nullopt;
    const Term left = (*term)[0], right = (*term)[1];
    if (term->text == "*")
      return left->level == 0 ? scaled(blend_of(right, write), left) : scaled(blend_of(left, write), right);
    const std::optional<Blend> first = left == right ? std::nullopt : blend_of(left, write);
    if (first && term->text == "+") return added(first, blend_of(right, write));
    if (first && term->text == "-") return added(first, negated(terms, blend_of(right, write), scalar_));
    return std::nullopt;
  }

  bool is_written(Term address) const {
    return std::ranges::any_of(writes_, [&](const Access* write) {
      return AccessPath(write->address).overlaps(AccessPath(address));
    });
  }

  // If each entry takes `old` to `updated` by adding a term of the product.
  std::optional<Blend> with_sum(const std::optional<Blend>& start, Term updated, Term old,
                                const Context& context) {
    const std::optional<Update> update = match_update(summary, updated, old);
    if (!update || update->combine != Combine::sum || !update->is_direct || update->contributions.size() != 1)
      return std::nullopt;
    const Contribution& part = update->contributions[0];
    product_.is_subtracted = part.is_subtracted;
    product_.scale = product_.source.base = csr_.values = nullptr;
    if (!part.guard.empty() || !take_factors(part.term, context) || !product_.source.base)
      return std::nullopt;
    return added(start, Blend{.has_sum = true});
  }

  // At most one each of a scalar, the entry's value, and an element of the source.
  bool take_factors(Term term, const Context& context) {
    if (term->type != scalar_) return false;
    if (term->level == 0) return !std::exchange(product_.scale, term);
    if (term->op == Op::binary && term->text == "*")
      return take_factors((*term)[0], context) && take_factors((*term)[1], context);
    if (term->op != Op::load || is_written((*term)[0])) return false;
    if (const Term first = first_lane((*term)[0], context)) {
      product_.source_element = (*term)[0];
      return !product_.source.base && place(first, csr_.column, product_.source);
    }
    const Loop& entries = summary.loops[entry_loop_];
    if (csr_.values || (*term)[0]->op != Op::element || !contains(term, entries.counter)) return false;
    csr_.values = terms.element((*(*term)[0])[0], terms.subtract((*(*term)[0])[1], csr_.position));
    return true;
  }

  const int entry_loop_;
  CsrArrays csr_;
  const std::vector<const Access*> writes_;
  Guard guard_;  // under which the block is described
  const Type* scalar_ = nullptr;
  DenseProduct product_;
  // Lane 0 of the output and of the local array, and what a lane holds so far.
  Term output_address_ = nullptr, local_address_ = nullptr;
  std::optional<Blend> output_, local_;
};

}  // namespace

void find_dense_product(const Analysis& analysis) {
  const LoopDescription& model = analysis.model;
  const Summary& summary = analysis.summary;
  if (!model.is_sparse || model.product || model.is_ordered || !model.scatters.empty() ||
      !model.reductions.empty() || model.keeps_last_values() || !summary.obstacles.empty() ||
      has(summary.uses, Use::Kind::abort, &Use::kind))
    return;
  for (int loop = 0; loop < std::ssize(summary.loops) && !model.dense_product; ++loop) {
    if (loop == model.row_loop || !summary.is_inside(loop, model.row_loop)) continue;
    if (const std::optional<CsrArrays> csr = csr_arrays_of(analysis, summary.loops[loop]))
      DenseProductFinder(analysis, loop, *csr).run();
  }
}

}  // namespace quartet::compiler
