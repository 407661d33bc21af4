// Terms: what an expression computes, with variables, helpers and spellings seen through. Equal terms are the
// same pointer, so `val[j]`, `*v++` and `it.value()` compare equal when they read the same element.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace quartet::compiler {

template <class Range, class Value, class Projection = std::identity>
bool has(const Range& range, const Value& value, Projection projection = {}) {
  return std::ranges::find(range, value, projection) != std::ranges::end(range);
}

template <class Value>
void add_once(std::vector<Value>& list, const std::type_identity_t<Value>& value) {
  if (!has(list, value)) list.push_back(value);
}

struct Field;

struct Type {
  enum class Kind : std::uint8_t { integer, boolean, real, complex, pointer, array, vector, record };

  Kind kind = Kind::record;
  std::int64_t bytes = 0;
  bool is_signed = true;
  bool is_plain = false;                          // a record that can be made and copied with no effect
  bool is_all_numbers = false;                    // a record or array with nothing else in it
  bool is_copyable = true, is_assignable = true;  // by any code, with `=`
  bool is_contiguous_iterator = false;
  bool is_stream = false;                // a FILE or a std::ostream
  std::string name = {};                 // of a number type, as generated code writes it
  const Type* element = nullptr;         // of a pointer, array, std::vector or complex
  std::vector<const Field*> owned = {};  // the members of a record that are, contain or point to arrays

  bool is_integer() const { return kind == Kind::integer || kind == Kind::boolean; }
  // Terms are signed, so what treats such a number in another way must be told.
  bool is_wide_unsigned() const { return kind == Kind::integer && !is_signed && bytes == 8; }
  bool is_floating() const { return kind == Kind::real || kind == Kind::complex; }
  bool is_number() const { return is_integer() || is_floating(); }
  bool is_scalar() const { return is_number() || kind == Kind::pointer; }
};

// A data member, or a base class (which has no name).
struct Field {
  static constexpr std::int64_t kUnplaced = INT64_MIN;  // bit-fields, captures: compilers may disagree

  std::string name;
  const Type* type = nullptr;
  std::int64_t offset = 0;
  bool is_accessible = false;
  bool is_named_directly = false;  // by the statement itself, so it is found through derived classes too
  bool is_reference = false;
  bool is_partly_hidden = false;  // a base class, by namesakes in the derived one
  bool shares_storage = false;    // with its siblings, as in a union
};

struct Variable {
  std::string name;  // empty if code beside the statement cannot name it
  const Type* type = nullptr;
  const void* declaration = nullptr;
  bool is_local = false;  // lives inside the statement
  int level = 0;          // loops open at its declaration
  bool is_reference = false;
  bool is_parameter = false;
  bool is_restrict = false;
  bool is_binding = false;
  bool is_in_pack = false;            // its name is then an expression
  bool is_incremented = false;        // by its own ++, --, += or -=, as all of a loop's third clause
  bool is_shadowable = true;          // a declaration of the same name would catch every use
  bool is_assigned_by_alias = false;  // through a reference or a pointer, or in a helper
  bool is_bound_by_start = false;     // to a reference or a pointer, by the statement's first clause
  bool may_be_aliased = true;
  bool is_read_later = true;
};

// Integer terms are 64 bits wide whatever the source's types: signed overflow is undefined, and a result
// that wraps or narrows has a `convert` around it. A pointer's type says what it points at.
enum class Op : std::uint8_t {
  constant,  // number
  literal,   // a floating-point constant: text
  symbol,    // a name in generated code: text
  self,      // this
  address,   // of variable
  member,    // address of field in operand
  element,   // pointer + index
  first,     // address of an array's first element
  data,      // of the std::vector at an address
  size,      // likewise
  load,      // from memory that the statement does not write
  reload,    // from memory that it does write; number tells the writes apart
  counter,   // of loop `number`
  carried,   // the value of a cell at the head of loop `number`
  exit,      // the counter's last value
  after,     // the last value of a `carried`
  unknown,   // some function of the operands
  sum,       // number + the operands times their factors
  product,   // of integers
  distance,  // pointer - pointer
  convert,   // number is 1 if the operand is unsigned and 64 bits wide
  binary,    // any other C++ operator: text
  negate,
  call,     // a pure library function: text
  less,     // number is 1 if the operands are unsigned and 64 bits wide
  at_most,  // floating point only: for integers a <= b is !(b < a)
  equal,
  logical_not,
  all,  // && of the operands, in order
  select,
};

struct Node;
using Term = const Node*;

struct Node {
  Op op = Op::constant;
  const Type* type = nullptr;
  std::vector<Term> operands = {};
  std::int64_t number = 0;
  std::string text = {};
  std::vector<std::int64_t> factors = {};
  Variable* variable = nullptr;
  const Field* field = nullptr;
  int level = 0;  // how deep the innermost loop is that it varies with; 0 if invariant
  int id = 0;     // order of creation, so that nothing depends on addresses

  Term operator[](std::size_t index) const { return operands[index]; }
  bool is(std::int64_t value) const { return op == Op::constant && number == value; }
};

struct TermOrder {
  bool operator()(Term a, Term b) const { return a->id < b->id; }
};

// The conditions under which something happens. Each may rely on those before it.
using Guard = std::vector<Term>;

// Makes and owns terms, in a normal form.
class Terms {
 public:
  Terms() = default;
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;

  const Type* integer() const { return integer_; }
  const Type* boolean() const { return boolean_; }
  const Type* pointer_to(const Type* element);
  Type* new_type(Type type = {}) { return &types_.emplace_back(std::move(type)); }
  Field* new_field() { return &fields_.emplace_back(); }
  const std::deque<Variable>& variables() const { return variables_; }
  Variable* new_variable() { return &variables_.emplace_back(); }

  // The node as it is, with no simplification.
  Term make(Node node);
  Term constant(std::int64_t value);
  Term symbol(std::string name, const Type* type, int level = 0);
  Term unknown(const Type* type, int level, std::vector<Term> operands = {});

  Term address(Variable* variable);
  Term member(Term object, const Field* field);
  Term element(Term pointer, Term index);
  Term first(Term array);
  Term data(Term vector);
  Term distance(Term to, Term from);

  Term add(Term a, Term b, std::int64_t factor_of_b = 1);
  Term subtract(Term a, Term b) { return add(a, b, -1); }
  Term multiply(Term a, Term b);
  Term binary(const std::string& op, const Type* type, Term a, Term b);
  Term convert(const Type* type, Term value, bool from_unsigned = false);
  Term negate(const Type* type, Term real) {
    return make({.op = Op::negate, .type = type, .operands = {real}});
  }
  Term zero(const Type* type) { return type->is_floating() ? convert(type, constant(0)) : constant(0); }

  Term less(Term a, Term b, bool is_unsigned = false);
  Term equal(Term a, Term b);
  Term is_true(Term value);
  Term logical_not(Term condition);
  Term all(const Guard& conditions);
  Term either(Term a, Term b) { return logical_not(all({logical_not(a), logical_not(b)})); }
  // Holds if one of two guards does. They keep the conditions that both begin with.
  Guard either(const Guard& a, const Guard& b);
  Term select(Term condition, Term then, Term otherwise);

  // Rebuilds a term, replacing each part for which `replacement` is not null.
  Term rewrite(Term term, const std::function<Term(Term)>& replacement);
  Term substitute(Term term, Term from, Term to);

 private:
  // The term with other operands, simplified.
  Term rebuild(Term term, std::vector<Term> operands);
  Term plain_select(Term condition, Term then, Term otherwise);
  Term with_each_base_once(Term choice);

  using Key = std::tuple<Op, const Type*, std::vector<Term>, std::int64_t, std::string,
                         std::vector<std::int64_t>, Variable*, const Field*, int>;

  std::deque<Type> types_;
  std::deque<Field> fields_;
  std::deque<Variable> variables_;
  std::map<Key, Node> nodes_;
  std::map<const Type*, const Type*> pointers_;
  const Type* integer_ = new_type({.kind = Type::Kind::integer, .bytes = 8, .name = "long"});
  const Type* boolean_ = new_type({.kind = Type::Kind::boolean, .bytes = 1, .name = "bool"});
  std::int64_t unknowns_ = 0;
};

// An integer term as a constant plus multiples of other terms.
struct Linear {
  std::int64_t constant = 0;
  std::map<Term, std::int64_t, TermOrder> parts;

  explicit Linear(Term term);
};

// Calls `visit` once on each part of a term, outermost first, and enters those for which it returns true.
void traverse(Term term, const std::function<bool(Term)>& visit);
bool contains(Term term, const std::function<bool(Term)>& wanted);
bool contains(Term term, Term part);

// The ways through the selects that an address starts from, counted only as far as one past `most`.
std::size_t count_routes(Term address, std::size_t most);

// Adds a condition to a guard, one conjunct at a time.
void extend(Guard& guard, Term condition);

}  // namespace quartet::compiler
