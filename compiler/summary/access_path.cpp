#include "compiler/summary/access_path.h"

#include <algorithm>

namespace quartet::compiler {
namespace {

bool is_step(Term address) {
  return address->op == Op::member || address->op == Op::element || address->op == Op::first;
}

// A capture or a virtual base, which neither name nor offset tells from another.
bool is_anonymous(const Field* field) {
  return field && field->offset == Field::kUnplaced && field->name.empty();
}

// Each summary has fields and terms of its own, so those of two are compared by what they stand for.
bool is_same_field(const Field* a, const Field* b) {
  return a == b || (a && b && !is_anonymous(a) && a->offset == b->offset && a->name == b->name);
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

// The pointer variable that an access path is reached through.
const Variable* pointer_variable(const AccessPath& path) {
  return path.root->op == Op::load && (*path.root)[0]->op == Op::address ? (*path.root)[0]->variable
                                                                         : nullptr;
}

bool is_in_union(const AccessPath& path) {
  return std::ranges::any_of(path.fields, [](const Field* field) { return field && field->shares_storage; });
}

// Up to signs, and with a complex number as its two parts.
bool are_alike(const Type* a, const Type* b) {
  if (a->kind == Type::Kind::complex) a = a->element;
  if (b->kind == Type::Kind::complex) b = b->element;
  return a->kind == b->kind && a->bytes == b->bytes;
}

// A std::vector of numbers holds no variable and no other vector's elements. A struct may be laid over it.
bool is_outside_vector(const Type& element, const AccessPath& other) {
  const Type* whole = other.root->type->element;
  if (other.root->op == Op::data) return !whole->is_number() || !are_alike(whole, &element);
  if (other.variable() && !other.variable()->is_reference) return true;
  const bool is_member = !other.fields.empty() && other.fields.back();
  return is_member && !may_lie_in_numbers(other) && !(element.bytes == 1 && whole->is_plain);
}

// The promises that need only one of the two to be special.
bool is_shielded_from(const AccessPath& path, const AccessPath& other) {
  if (const Variable* variable = path.variable(); variable && !variable->is_reference)
    return !variable->may_be_aliased || (other.variable() && !other.variable()->is_reference);
  if (path.root->op == Op::data && path.root->type->element->is_number())
    return is_outside_vector(*path.root->type->element, other);

  // A local pointer may have been computed from the restricted one; another parameter cannot have been.
  const Variable* pointer = pointer_variable(path);
  const Variable* other_pointer = pointer_variable(other);
  return pointer && pointer->is_restrict && other_pointer &&
         (other_pointer->is_restrict || (pointer->is_parameter && other_pointer->is_parameter));
}

// Not a span of bytes, nor a member of a union.
bool keeps_to_its_type(const Access& access) {
  return access.value && !access.origin.ignores_type && !is_in_union(AccessPath(access.address));
}

// As opposed to what a name or a pointer to a struct stands for alone.
bool is_element_of_numbers(const Access& access) {
  const AccessPath path(access.address);
  return may_lie_in_numbers(path) &&
         (path.is_indexed || path.root->op == Op::convert || (path.fields.empty() && !path.variable()));
}

}  // namespace

AccessPath::AccessPath(Term address) : root(address) {
  bool leaves_member = false;  // as `(&v.x)[k]` does
  for (; is_step(root); root = (*root)[0]) {
    is_indexed = is_indexed || root->op != Op::member;
    if (root->op == Op::element) {
      leaves_member = leaves_member || (*root)[0]->op == Op::member;
      has_variable_index = has_variable_index || leaves_member || (*root)[1]->op != Op::constant;
    } else {
      fields.push_back(root->field);
    }
  }
  if (leaves_member) fields.clear();
  std::ranges::reverse(fields);
}

bool AccessPath::is_local() const {
  return root->op == Op::data ? AccessPath((*root)[0]).is_local() : variable() && variable()->is_local;
}

bool AccessPath::overlaps(const AccessPath& other) const {
  if (!is_same_root(root, other.root)) return false;
  const auto [mine, theirs] = std::ranges::mismatch(fields, other.fields, is_same_field);
  if (mine == fields.end() || theirs == other.fields.end() || !*mine || !*theirs) return true;
  return (*mine)->shares_storage || (*theirs)->shares_storage ||
         std::any_of(mine, fields.end(), is_anonymous) ||
         std::any_of(theirs, other.fields.end(), is_anonymous);
}

bool is_cell(Term address) {
  const AccessPath path(address);
  const Variable* variable = path.variable();
  if (!variable || path.has_variable_index || is_in_union(path)) return false;
  if (variable->is_local) return true;
  return !path.is_indexed && (!variable->is_reference || path.fields.empty());
}

Term array_base(Term address) {
  Term base = address;
  for (Term step = address; is_step(step); step = (*step)[0]) {
    if (step->op == Op::element) base = (*step)[0];
    if (step->op == Op::member && (*step)[0]->op == Op::data) base = (*step)[0];
  }
  return base;
}

Term array_around(Term address) {
  Term array = nullptr;
  for (const Term root = AccessPath(address).root; address != root; address = (*address)[0])
    if (address->op == Op::first) array = (*address)[0];
  const Type* type = array ? array->type->element : nullptr;
  return type && type->bytes > type->element->bytes ? array : nullptr;
}

bool types_may_alias(const Type* a, const Type* b) {
  const auto is_byte = [](const Type* type) { return type->kind == Type::Kind::integer && type->bytes == 1; };
  return !a || !b || !a->is_scalar() || !b->is_scalar() || is_byte(a) || is_byte(b) || are_alike(a, b);
}

bool may_lie_in_numbers(const AccessPath& path) {
  const Type* whole = path.root->type->element;
  return !whole || whole->is_number() || whole->is_all_numbers;
}

bool may_be_element(const Access& read) {
  const AccessPath path(read.address);
  return !read.is_write && read.value && read.value->op == Op::load && may_lie_in_numbers(path) &&
         (!path.variable() || path.variable()->is_reference);
}

bool may_overlap(const Access& a, const Access& b, bool strict_aliasing) {
  const AccessPath first(a.address), second(b.address);
  if (is_same_root(first.root, second.root)) return first.overlaps(second);
  if (strict_aliasing && keeps_to_its_type(a) && keeps_to_its_type(b) &&
      !types_may_alias(a.address->type->element, b.address->type->element))
    return false;
  return !is_shielded_from(first, second) && !is_shielded_from(second, first);
}

bool may_be_punned(const Access& a, const Access& b) {
  return is_element_of_numbers(a) && is_element_of_numbers(b) && may_overlap(a, b, false);
}

std::vector<Access> accesses_and_loans(const Summary& summary) {
  std::vector<Access> accesses = summary.accesses;
  for (const Use& use : summary.uses) {
    if (use.kind == Use::Kind::lent && !AccessPath(use.value).is_local())
      accesses.push_back(
          {.context = use.context, .address = use.value, .count = use.count, .is_guess = true});
  }
  return accesses;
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
