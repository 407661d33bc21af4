// Splits what an entry contributes into what depends only on the matrix, which is applied when packing, and
// what depends only on the column, which is computed once for each.
#include <algorithm>

#include "compiler/model/steps.h"

namespace quartet::compiler {
namespace {

// Each squaring doubles a term's factors. Past this many, the rest are taken whole.
constexpr int kMostFactors = 64;

class Splitter : Analysis {
 public:
  Splitter(const Analysis& analysis, Product& product, const std::function<bool(Term)>& is_source)
      : Analysis(analysis),
        product_(product),
        is_source_(is_source),
        times_(product.semiring == Semiring::min_plus ? "+" : "*") {}

  Refusal run(int loop, const Contribution& contribution) {
    Entry entry{.context = {loop, {}}};
    Guard by_column;
    for (Term condition : contribution.guard) {
      const bool is_on_column = product_.target == nullptr && has_source(condition);
      (is_on_column ? by_column : entry.context.guard).push_back(condition);
    }
    is_negated_ = contribution.is_subtracted;
    if (contribution.term) split(contribution.term);
    if (is_negated_) value_ = terms.negate(product_.scalar, value_ ? value_ : literal("1.0"));
    entry.value = value_;

    if (!by_column.empty()) {
      // An entry that is skipped must add nothing, but 0 * Inf is NaN.
      if (value_ && product_.semiring != Semiring::min_plus)
        return "a condition on a vector decides which entries count";
      source_ = terms.select(terms.all(by_column),
                             source_ ? source_ : literal(contribution.term ? "-0.0" : "1.0"), neutral());
      speculation.disregard(by_column);
    }
    if (!source_ || !has_source(source_)) return "its entries multiply no vector";
    entry.column = column();
    if (!entry.column || !abstract(entry.column))
      return "its term does not split into a matrix part and a column part";

    const Guard guard = speculation.safe_part(entry.context.guard);
    if (!speculation.is_all_safe(entry.context.guard) || !speculation.is_safe(entry.column, guard) ||
        (value_ && !speculation.is_safe(value_, guard)))
      return "its entries cannot be known before the loop runs";
    if (!product_.source_pointer && !speculation.is_safe(source_, guard))
      return "its vector part cannot be computed before the loop runs";
    entry.context.guard = guard;
    product_.entries.push_back(std::move(entry));
    return {};
  }

 private:
  bool has_source(Term term) const { return contains(term, is_source_); }
  Term literal(const char* text) const {
    const Type* real = product_.scalar->element ? product_.scalar->element : product_.scalar;
    const std::string suffix = real->bytes == sizeof(float) && text[1] != '_' ? "f" : "";
    return terms.convert(product_.scalar,
                         terms.make({.op = Op::literal, .type = real, .text = text + suffix}));
  }
  Term neutral() const {
    if (product_.semiring == Semiring::plus_times) return literal("-0.0");
    return literal(product_.semiring == Semiring::min_plus ? "+__builtin_inf()" : "-__builtin_inf()");
  }

  void split(Term term) {
    const bool is_open = term->type == product_.scalar && term->level > 0 && ++factors_ <= kMostFactors;
    if (is_open && term->op == Op::binary && term->text == times_) {
      split((*term)[0]);
      split((*term)[1]);
    } else if (is_open && term->op == Op::binary && term->text == "/" && times_ == "*" &&
               has_source((*term)[0]) && has_source((*term)[1])) {
      split((*term)[0]);
      source_ = terms.binary("/", product_.scalar, source_, (*term)[1]);
    } else if (is_open && term->op == Op::negate && times_ == "*") {
      is_negated_ = !is_negated_;
      split((*term)[0]);
    } else {
      // A scalar may change between runs, so it must not be packed.
      const bool is_scalar = term->level == 0 && contains(term, is_load);
      Term& side = has_source(term) || is_scalar ? source_ : value_;
      const Term factor = terms.convert(product_.scalar, term);
      side = side ? terms.binary(times_, product_.scalar, side, factor) : factor;
    }
  }

  // The one index that picks every vector element: a load, or in a column-wise loop the counter.
  Term column() const {
    std::set<Term, TermOrder> indices;
    traverse(source_, [&](Term part) {
      if (part->level > 0 && !has_source(part) && (is_load(part) || part->op == Op::counter))
        indices.insert(part);
      return part->level > 0 && !indices.contains(part);
    });
    return indices.size() == 1 && (*indices.begin())->type->is_integer() ? *indices.begin() : nullptr;
  }

  bool abstract(Term column) {
    if (!product_.column_symbol) product_.column_symbol = terms.symbol("column", terms.integer(), 1);
    const Term symbol = product_.column_symbol;
    const Term source = terms.substitute(source_, column, symbol);
    if (contains(source, [](Term part) { return part->op == Op::counter || part->op == Op::exit; }))
      return false;
    if (product_.source && product_.source != source) return false;
    product_.source = source;

    if (source->op == Op::load || source->op == Op::reload)
      product_.source_pointer = shifted_base(*this, (*source)[0], symbol);
    return true;
  }

  Product& product_;
  const std::function<bool(Term)>& is_source_;
  const std::string times_;
  Term value_ = nullptr;
  Term source_ = nullptr;
  int factors_ = 0;
  bool is_negated_ = false;
};

}  // namespace

Refusal add_entry(const Analysis& analysis, Product& product, int loop, const Contribution& contribution,
                  const std::function<bool(Term)>& is_source) {
  return Splitter(analysis, product, is_source).run(loop, contribution);
}

}  // namespace quartet::compiler
