#include "compiler/summary/region.h"

#include <algorithm>

namespace quartet::compiler {
namespace {

bool is_step(Term address) {
  return address->op == Op::member || address->op == Op::element || address->op == Op::first;
}

// Each summary has fields and terms of its own, so those of two are compared by what they stand for.
bool is_same_field(const Field* a, const Field* b) {
  return a == b || (a && b && a->offset == b->offset && a->name == b->name);
}

bool is_same_root(Term a, Term b) {
  if (a == b) return true;
  if (a->op != b->op) return false;
  if (a->op == Op::address)
    return !a->variable->is_local && !b->variable->is_local &&
           a->variable->declaration == b->variable->declaration;
  const bool has_one_operand = a->op == Op::load || a->op == Op::data || a->op == Op::member;
  return a->op == Op::self ||
         (has_one_operand && is_same_field(a->field, b->field) && is_same_root((*a)[0], (*b)[0]));
}

// The pointer variable that a region is reached through.
const Variable* pointer_variable(const Region& region) {
  return region.root->op == Op::load && (*region.root)[0]->op == Op::address ? (*region.root)[0]->variable
                                                                             : nullptr;
}

bool is_in_union(const Region& region) {
  return std::ranges::any_of(region.path, [](const Field* field) { return field && field->shares_storage; });
}

// The promises that need only one of the two to be special.
bool is_shielded_from(const Region& region, const Region& other) {
  const bool other_is_object = other.variable() && !other.variable()->is_reference;
  if (const Variable* variable = region.variable(); variable && !variable->is_reference)
    return !variable->may_be_aliased || other_is_object;

  // A std::vector of numbers holds no variable and no member of anything.
  if (region.root->op == Op::data && region.root->type->element->is_number())
    return other_is_object || (!other.path.empty() && other.path.back());

  // A local pointer may have been computed from the restricted one; another parameter cannot have been.
  const Variable* pointer = pointer_variable(region);
  const Variable* other_pointer = pointer_variable(other);
  return pointer && pointer->is_restrict && other_pointer &&
         (other_pointer->is_restrict || (pointer->is_parameter && other_pointer->is_parameter));
}

}  // namespace

Region::Region(Term address) : root(address) {
  for (; is_step(root); root = (*root)[0]) {
    is_indexed = is_indexed || root->op != Op::member;
    if (root->op == Op::element)
      has_variable_index = has_variable_index || (*root)[1]->op != Op::constant;
    else
      path.push_back(root->field);
  }
  std::ranges::reverse(path);
}

bool Region::is_local() const {
  return root->op == Op::data ? Region((*root)[0]).is_local() : variable() && variable()->is_local;
}

bool Region::overlaps(const Region& other) const {
  if (!is_same_root(root, other.root)) return false;
  const auto [mine, theirs] = std::ranges::mismatch(path, other.path, is_same_field);
  return mine == path.end() || theirs == other.path.end() || !*mine || !*theirs || (*mine)->shares_storage;
}

bool is_cell(Term address) {
  const Region region(address);
  const Variable* variable = region.variable();
  if (!variable || region.has_variable_index || is_in_union(region)) return false;
  if (variable->is_local) return true;
  return !region.is_indexed && (!variable->is_reference || region.path.empty());
}

Term array_base(Term address) {
  Term base = address;
  for (Term step = address; is_step(step); step = (*step)[0]) {
    if (step->op == Op::element) base = (*step)[0];
    if (step->op == Op::member && (*step)[0]->op == Op::data) base = (*step)[0];
  }
  return base;
}

bool types_may_alias(const Type* a, const Type* b) {
  const auto is_byte = [](const Type* type) { return type->kind == Type::Kind::integer && type->bytes == 1; };
  if (!a || !b || !a->is_scalar() || !b->is_scalar() || is_byte(a) || is_byte(b)) return true;
  if (a->kind == Type::Kind::complex) a = a->element;
  if (b->kind == Type::Kind::complex) b = b->element;
  return a->kind == b->kind && a->bytes == b->bytes;
}

bool may_overlap(Term a, Term b, bool strict_aliasing) {
  const Region first(a), second(b);
  if (is_same_root(first.root, second.root)) return first.overlaps(second);
  if (strict_aliasing && !is_in_union(first) && !is_in_union(second) &&
      !types_may_alias(a->type->element, b->type->element))
    return false;
  return !is_shielded_from(first, second) && !is_shielded_from(second, first);
}

std::string name_of(Term address) {
  if (address->op == Op::address)
    return address->variable->name.empty() ? "a hidden variable" : address->variable->name;
  if (address->op == Op::self) return "*this";
  if (address->operands.empty() || address->op == Op::select || address->op == Op::unknown) return "an array";
  const std::string owner = name_of((*address)[0]);
  if (address->op != Op::member || address->field->name.empty() || address->field->name[0] == '_')
    return owner;
  return owner == "*this" ? address->field->name : owner + "." + address->field->name;
}

std::string quoted(Term address) {
  const std::string name = name_of(address);
  return name.find(' ') == std::string::npos ? "'" + name + "'" : name;
}

}  // namespace quartet::compiler
