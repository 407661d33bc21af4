#include "compiler/emit/printer.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "compiler/source/diagnostics.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {
namespace {

// The most operations that a part is written out with, if it is used twice or once. Smaller parts read and
// run better in place, and compilers limit how deeply brackets nest.
constexpr std::size_t kLargestRepeated = 32, kLargestInPlace = 64;

// The others are places, which the user's own names may spell.
bool is_value(Term term) { return term->type->is_number() || term->op == Op::load || term->op == Op::select; }

std::string number(std::int64_t value) {
  if (value == INT64_MIN) return "(-9223372036854775807L - 1)";
  return std::to_string(value);
}

std::string cast(const std::string& type, const std::string& text) {
  return call(type.find(' ') == std::string::npos ? type : "static_cast<" + type + ">", {text});
}

bool is_already_long(Term term) {
  static constexpr Op kLong[] = {Op::constant, Op::counter, Op::exit,    Op::symbol,
                                 Op::sum,      Op::product, Op::distance};
  return has(kLong, term->op) || (term->op == Op::select && term->type->kind == Type::Kind::integer) ||
         (term->op == Op::binary && term->type->is_signed && term->type->kind == Type::Kind::integer);
}

// About the most that an integer term can be. Counters and signed numbers are taken to count things.
double magnitude(Term term) {
  if (term->op == Op::constant || term->op == Op::sum) {
    double total = std::abs(static_cast<double>(term->number));
    for (std::size_t k = 0; k < term->operands.size(); ++k)
      total += std::abs(static_cast<double>(term->factors[k])) * magnitude((*term)[k]);
    return total;
  }
  if (term->op == Op::product) {
    double total = 1;
    for (Term factor : term->operands) total *= magnitude(factor);
    return total;
  }
  if (term->op == Op::counter || term->op == Op::exit || term->op == Op::symbol) return 0x1p31;
  // A bit operation may set any bit.
  const double most = std::ldexp(term->type->is_signed ? 0.5 : 1, 8 * static_cast<int>(term->type->bytes));
  return term->type->is_signed && term->op != Op::binary ? std::min(most, 0x1p60) : most;
}

// As the user's unsigned arithmetic may, in a hash for instance.
bool may_wrap(Term term) {
  if (term->op == Op::binary) return term->text == "*" && term->type->is_integer();
  return (term->op == Op::sum || term->op == Op::product) && magnitude(term) >= 0x1p63;
}

std::string type_text(const Type* type) {
  if (type->kind == Type::Kind::pointer) return type_text(type->element) + " const*";
  return type->is_number() ? type->name
                           : "quartet::Bytes<" + number(std::max<std::int64_t>(type->bytes, 1)) + ">";
}

// A class may have a `&` of its own.
std::string address_of(const std::string& lvalue, Term address) {
  const bool is_class = address->type->element->kind == Type::Kind::record;
  return is_class ? call("__builtin_addressof", {lvalue}) : "&" + lvalue;
}

std::string at_offset(const Type* type, const std::string& pointer, std::int64_t offset) {
  return call("quartet::field<" + type_text(type) + ">", {pointer, number(offset)});
}

}  // namespace

std::vector<std::string> Printer::share(const std::vector<Term>& terms) {
  std::map<Term, int> uses;
  const std::function<void(Term)> count = [&](Term part) {
    if (++uses[part] == 1 && !shared_.contains(part)) std::ranges::for_each(part->operands, count);
  };
  std::ranges::for_each(terms, count);

  std::vector<std::string> declarations;
  std::map<Term, std::size_t> sizes;
  const std::function<std::size_t(Term)> size_of = [&](Term part) -> std::size_t {
    if (shared_.contains(part)) return 1;
    if (sizes.contains(part)) return sizes[part];
    std::size_t size = is_value(part) ? 1 : 0;
    for (Term operand : part->operands) size += size_of(operand);
    const bool is_large =
        uses[part] > 1 ? size > kLargestRepeated : size > kLargestInPlace && !has(terms, part);
    if (!is_large || !is_value(part)) return sizes[part] = size;
    const std::string name = "quartet_part" + std::to_string(shared_.size() + 1);
    declarations.push_back("quartet::Lazy " + name + "([&] { return " + wrapped(part) + "; });");
    shared_[part] = name + "()";
    return 1;
  };
  std::ranges::for_each(terms, size_of);
  return declarations;
}

// Null if it has no part that is worth a name.
std::optional<std::string> Printer::with_shared_parts(Term term) const {
  if (shared_.contains(term)) return shared_.at(term);
  Printer inner = *this;
  const std::vector<std::string> declarations = inner.share({term});
  if (declarations.empty()) return std::nullopt;
  return "[&] { " + join(declarations, " ") + " return " + inner.wrapped(term) + "; }()";
}

std::string Printer::value(Term term) const {
  if (term->type->kind == Type::Kind::pointer) return pointer(term);
  if (const std::optional<std::string> text = with_shared_parts(term)) return *text;
  const bool needs_cast = term->type->kind == Type::Kind::integer && !is_already_long(term);
  return needs_cast ? cast("long", natural(term)) : natural(term);
}

std::string Printer::name_or(Term term, const std::string& own) const {
  return names_.contains(term) ? names_.at(term) : own;
}

std::string Printer::operand(Term term) const {
  static constexpr Op kCompound[] = {Op::sum,         Op::product, Op::distance, Op::binary,
                                     Op::negate,      Op::less,    Op::at_most,  Op::equal,
                                     Op::logical_not, Op::all,     Op::select};
  if (may_wrap(term)) return wrapped(term);
  const std::string text = value(term);
  const bool is_compound = has(kCompound, term->op) || text[0] == '-' || text[0] == '+';
  return is_compound ? "(" + text + ")" : text;
}

// A compiler assumes that a sum of `long`s does not overflow.
std::string Printer::wrapped(Term term) const {
  if (!may_wrap(term)) return value(term);
  if (const std::optional<std::string> text = with_shared_parts(term)) return *text;
  const std::function<std::string(Term)> as_unsigned = [&](Term part) {
    const bool multiplies = part->op == Op::product || (part->op == Op::binary && may_wrap(part));
    if (part->op == Op::sum) return cast("std::size_t", wrapped(part));
    if (!multiplies || shared_.contains(part)) return cast("std::size_t", natural(part));
    std::vector<std::string> factors;
    std::ranges::transform(part->operands, std::back_inserter(factors), as_unsigned);
    return join(factors, " * ");
  };
  return cast("long", term->op == Op::sum ? sum(term, as_unsigned) : as_unsigned(term));
}

std::string Printer::sum(Term term, const std::function<std::string(Term)>& print) const {
  std::string text;
  const auto add = [&](std::int64_t factor, const std::string& part) {
    const bool subtracts = factor < 0 && factor != INT64_MIN;
    text += text.empty() ? (subtracts ? "-" : "") : (subtracts ? " - " : " + ");
    const std::string size = number(subtracts ? -factor : factor);
    text += part.empty() ? size : size == "1" ? part : size + " * " + part;
  };
  for (const bool wants_positive : {true, false})
    for (std::size_t k = 0; k < term->operands.size(); ++k)
      if ((term->factors[k] > 0) == wants_positive) add(term->factors[k], print((*term)[k]));
  if (term->number != 0) add(term->number, "");
  return text;
}

std::string Printer::comparison(Term term, bool is_negated) const {
  const auto side = [&](Term part) {
    if (term->op == Op::less && term->number) return cast("std::size_t", wrapped(part));
    if (part->is(0) && (*term)[0]->type->kind == Type::Kind::pointer) return std::string("nullptr");
    return part->op == Op::sum ? wrapped(part) : operand(part);
  };
  const char* op = term->op == Op::equal     ? (is_negated ? " != " : " == ")
                   : term->op == Op::at_most ? " <= "
                   : is_negated              ? " >= "
                                             : " < ";
  return side((*term)[0]) + op + side((*term)[1]);
}

std::string Printer::conversion(Term term) const {
  const Term from = (*term)[0];
  const std::string text = term->number ? cast("std::size_t", wrapped(from)) : wrapped(from);
  const bool needs_real = term->type->kind == Type::Kind::complex && from->type->is_integer();
  return cast(term->type->name, needs_real ? cast(term->type->element->name, text) : text);
}

std::string Printer::binary(Term term) const {
  if (may_wrap(term)) return wrapped(term);
  const auto side = [&](Term part) {
    if (!term->type->is_signed) return cast("std::size_t", wrapped(part));
    const bool is_narrow =
        part->op == Op::constant || (term->text == "<<" && part->type->kind == Type::Kind::boolean);
    return is_narrow && part == (*term)[0] ? cast("long", value(part)) : operand(part);
  };
  return side((*term)[0]) + " " + term->text + " " + side((*term)[1]);
}

std::string Printer::load(Term term) const {
  const Term address = (*term)[0];
  if (address->op == Op::member && address->field->is_reference)
    if (const std::optional<std::string> referent = member(address)) return address_of(*referent, term);
  if (const std::optional<std::string> text = lvalue(address)) return *text;
  return call("quartet::peek", {pointer(address)});
}

std::string Printer::vector_pointer(Term vector, int slot) const {
  const std::string type = type_text(vector->type->element->element) + " const*";
  return call("quartet::peek", {call("quartet::field<" + type + ">",
                                     {pointer(vector), number(slot * std::int64_t{sizeof(void*)})})});
}

// In whatever type the user's expression has.
std::string Printer::natural(Term term) const {
  if (shared_.contains(term)) return shared_.at(term);
  std::vector<std::string> parts;
  const auto print_operands = [&](const auto& print) {
    std::ranges::transform(term->operands, std::back_inserter(parts), print);
  };
  switch (term->op) {
    case Op::constant:
      return number(term->number);
    case Op::literal:
      return term->text;
    case Op::load:
      return load(term);
    case Op::size: {
      const std::optional<std::string> vector = lvalue((*term)[0]);
      return vector ? *vector + ".size()"
                    : vector_pointer((*term)[0], 1) + " - " + vector_pointer((*term)[0], 0);
    }
    case Op::sum:
      return sum(term, [&](Term part) {
        if (part->op == Op::product) return value(part);
        return part->type->kind == Type::Kind::boolean ? cast("long", value(part)) : operand(part);
      });
    case Op::distance:
      return call("quartet::distance", {pointer((*term)[0]), pointer((*term)[1])});
    case Op::product:
    case Op::all:
      print_operands([&](Term part) { return operand(part); });
      return join(parts, term->op == Op::all ? " && " : " * ");
    case Op::convert:
      return conversion(term);
    case Op::binary:
      return binary(term);
    case Op::negate:
      return "-" + operand((*term)[0]);
    case Op::call:
      print_operands([&](Term part) {
        return part->type->is_integer() && term->text.starts_with("std::") ? cast("int", value(part))
                                                                           : wrapped(part);
      });
      return call(term->text, parts);
    case Op::less:
    case Op::at_most:
    case Op::equal:
      return comparison(term, false);
    case Op::logical_not: {
      const Term inner = (*term)[0];
      const bool has_opposite =
          inner->op == Op::equal || (inner->op == Op::less && (*inner)[0]->type->is_integer());
      return has_opposite && !shared_.contains(inner) ? comparison(inner, true) : "!" + operand(inner);
    }
    case Op::select:
      print_operands([&](Term part) {
        const bool is_arm = part != (*term)[0];
        return is_arm && term->type->kind == Type::Kind::integer && part->op == Op::constant
                   ? cast("long", value(part))
                   : operand(part);
      });
      return parts[0] + " ? " + parts[1] + " : " + parts[2];
    default:
      invariant(names_.contains(term), "generated code can spell each term that it is given");
      return names_.at(term);
  }
}

std::optional<std::string> Printer::member(Term address) const {
  const Field& field = *address->field;
  Term object = (*address)[0];
  while (field.is_named_directly && object->op == Op::member && object->field->name.empty() &&
         !object->field->shares_storage && !object->field->is_partly_hidden)
    object = (*object)[0];
  if (!field.is_accessible) return std::nullopt;
  if (object->op == Op::self) return pointer(object) + "->" + field.name;
  const std::optional<std::string> owner = lvalue(object);
  if (!owner) return std::nullopt;
  return *owner + "." + field.name;
}

std::optional<std::string> Printer::subscriptable(Term pointer) const {
  if (shared_.contains(pointer)) return std::nullopt;
  if (pointer->op == Op::data || pointer->op == Op::first) return lvalue((*pointer)[0]);
  if (pointer->op == Op::load && !((*pointer)[0]->op == Op::member && (*pointer)[0]->field->is_reference))
    return lvalue((*pointer)[0]);
  return std::nullopt;
}

std::optional<std::string> Printer::lvalue(Term address) const {
  if (shared_.contains(address)) return std::nullopt;
  if (address->op == Op::address) return name_or(address, address->variable->name);
  if (address->op == Op::member) return address->field->is_reference ? std::nullopt : member(address);
  if (address->op == Op::load && (*address)[0]->op == Op::member && (*address)[0]->field->is_reference)
    return member((*address)[0]);
  const bool is_indexed = address->op == Op::element;
  const std::optional<std::string> array = subscriptable(is_indexed ? (*address)[0] : address);
  if (!array) return std::nullopt;
  return *array + "[" + (is_indexed ? value((*address)[1]) : "0") + "]";
}

std::string Printer::pointer(Term address) const {
  if (const std::optional<std::string> text = with_shared_parts(address)) return *text;
  const Term base = address->op == Op::element ? (*address)[0] : address;
  const std::string index = base == address ? "0" : value((*address)[1]);
  if (const std::optional<std::string> array = subscriptable(base))
    return base == address && base->op == Op::load ? *array : call("quartet::at", {*array, index});
  if (base != address) return call("quartet::at", {pointer(base), index});

  switch (address->op) {
    case Op::self:
      return name_or(address, "this");
    case Op::address:
      return address_of(name_or(address, address->variable->name), address);
    case Op::member: {
      const std::optional<std::string> text = lvalue(address);
      if (text) return address_of(*text, address);
      std::int64_t offset = 0;
      Term object = address;
      for (; object->op == Op::member && !lvalue(object); object = (*object)[0])
        offset += object->field->offset;
      return at_offset(address->type->element, pointer(object), offset);
    }
    case Op::data:
      return vector_pointer((*address)[0], 0);
    case Op::first:
    case Op::convert:
      return at_offset(address->type->element, pointer((*address)[0]), 0);
    case Op::select: {
      // The arms may have been spelt with different stand-ins for one type.
      const auto arm = [&](std::size_t k) {
        return at_offset(address->type->element, pointer((*address)[k]), 0);
      };
      return "(" + operand((*address)[0]) + " ? " + arm(1) + " : " + arm(2) + ")";
    }
    case Op::constant:
      return "nullptr";
    default:
      return natural(address);
  }
}

std::string Printer::extent(Term owner) const {
  const Type& type = *owner->type->element;
  if (const std::optional<std::string> text = lvalue(owner)) return call("quartet::extent", {*text});
  if (type.kind == Type::Kind::vector)
    return call("quartet::Extent", {vector_pointer(owner, 0), vector_pointer(owner, 2)});
  return call("quartet::Extent", {pointer(owner), at_offset(type.element, pointer(owner), type.bytes)});
}

}  // namespace quartet::compiler
