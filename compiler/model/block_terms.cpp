#include "compiler/model/block_terms.h"

namespace quartet::compiler {
namespace {

// The factor of the blend's only part. Null if it has more, for a factor is not distributed over a sum.
Term* sole_factor(std::optional<Blend>& blend) {
  if (!blend || blend->has_sum == (blend->addend != nullptr)) return nullptr;
  if (blend->has_sum) return &blend->alpha;
  return blend->has_zero ? nullptr : &blend->beta;
}

}  // namespace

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
  *own = *own ? terms.make({.op = Op::negate, .type = scalar, .operands = {*own}})
              : terms.convert(scalar, terms.constant(-1));
  return blend;
}

Term spacing_of(Terms& terms, Term address, Term index, const Type* unit) {
  if (address->level == 0) return terms.constant(0);
  if (address->op == Op::member || address->op == Op::first)
    return spacing_of(terms, (*address)[0], index, unit);
  if (address->op != Op::element || unit->bytes == 0 || address->type->element->bytes % unit->bytes != 0)
    return nullptr;
  const auto at = [&](std::int64_t value) {
    return terms.substitute((*address)[1], index, terms.constant(value));
  };
  const Term step = terms.subtract(at(1), at(0)), outer = spacing_of(terms, (*address)[0], index, unit);
  if (!outer || address->type->element->bytes == 0 ||
      terms.add(at(0), terms.multiply(step, index)) != (*address)[1])
    return nullptr;
  return terms.add(outer, step, address->type->element->bytes / unit->bytes);
}

}  // namespace quartet::compiler
