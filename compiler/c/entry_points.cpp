// Entry points: the functions of the companion that the C unit calls. Each argument is an `unsigned long`, an
// address or a size, so that no type of the user's need be spelt in C.
#include "clang/AST/Attr.h"
#include "compiler/c/converter.h"
#include "compiler/source/syntax.h"
#include "compiler/source/writer.h"
#include "compiler/summary/variable_uses.h"

namespace quartet::compiler::c {
namespace {

using clang::QualType;
using clang::Stmt;
using clang::VarDecl;

// What encloses a place in a function.
struct Surroundings {
  Scope scope;
  bool is_in_loop = false;
  bool is_in_openmp = false;  // where other threads may share a local variable

  Surroundings(const clang::FunctionDecl& function, const Stmt* code, std::size_t item, const Tokens& tokens)
      : scope(function.param_begin(), function.param_end()) {
    for (const Stmt* outer = function.getBody(); outer && outer != code;) {
      is_in_loop |= loop_body(*outer) != nullptr;
      is_in_openmp |= clang::isa<clang::OMPExecutableDirective>(outer);
      const Stmt* inner = nullptr;
      for (const Stmt* child : children_of(*outer)) {
        const ItemRange items = tokens.find(full_range(*child)).value_or(ItemRange{});
        if (items.end <= item) llvm::append_range(scope, variables_declared_by(*child));
        if (items.contains(item)) inner = child;
      }
      outer = inner;
    }
  }
};

bool jumps_into(const clang::FunctionDecl& function, const Stmt& code) {
  std::set<const Stmt*> inside;
  for_each_node(code, [&](const Stmt& node) { inside.insert(&node); });
  return any_node(*function.getBody(), [&](const Stmt& node) {
    if (const auto* address = clang::dyn_cast<clang::AddrLabelExpr>(&node))
      return inside.contains(address->getLabel()->getStmt());
    const auto* leap = clang::dyn_cast<clang::GotoStmt>(&node);
    return leap && !inside.contains(leap) && inside.contains(leap->getLabel()->getStmt());
  });
}

}  // namespace

struct Converter::Entry {
  std::vector<std::string> arguments, parameters;
  std::string opening, closing;  // of its body
};

// Returns what the companion calls a value of the C unit's.
std::string Converter::receive(Entry& entry, const std::string& value) const {
  const std::string name = names_.fresh("argument" + std::to_string(entry.arguments.size()));
  entry.arguments.push_back("(unsigned long)" + value);
  entry.parameters.push_back("unsigned long " + name);
  return name;
}

std::string Converter::receive_object(Entry& entry, const std::string& name, QualType type) {
  return "*(" + type_name(ast_.getPointerType(type)) + ")" + receive(entry, "&" + name);
}

void Converter::receive_array(Entry& entry, const VarDecl& array) {
  const FlatArray flat(array.getType(), ast_);
  const QualType pointer = ast_.getPointerType(flat.element);
  const std::string name = names_.of(array);
  std::string part = array.getName().str();
  entry.opening +=
      declare(pointer.withConst(), name) + " = (" + type_name(pointer) + ")" + receive(entry, part) + ";\n";
  for (int subscript = 0; subscript < flat.strides; ++subscript) {
    part += "[0]";
    entry.opening += "const long " + stride(array, subscript) + " = " + receive(entry, "sizeof " + part) +
                     " / sizeof *" + name + ";\n";
  }
}

Conversion Converter::finish(const Entry& entry, const std::string& name, const std::string& body) {
  const std::string symbol = names_.unique(name), hidden = "__attribute__((__visibility__(\"hidden\"))) ";
  const std::string head =
      "void " + symbol + "(" + (entry.parameters.empty() ? "void" : join(entry.parameters)) + ")";
  result_.call =
      "_Pragma(\"GCC diagnostic push\") _Pragma(\"GCC diagnostic ignored \\\"-Wnested-externs\\\"\") "
      "extern " +
      hidden + head + "; _Pragma(\"GCC diagnostic pop\") " + compiler::call(symbol, entry.arguments) + ";";
  const std::string opening = "extern \"C\" " + hidden + head + " {\n" + entry.opening;
  return finish(mark(here_) + opening + body + "\n" + entry.closing + "}");
}

Conversion Converter::entry_to(const clang::FunctionDecl& function) {
  here_ = function.getLocation();
  const std::string name = function.getName().str(), result = names_.fresh("result");
  const QualType returned = function.getReturnType().getUnqualifiedType();
  Entry entry;
  std::vector<std::string> names, values;
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    if (parameter->getName().empty() || parameter->getName() == name)
      refuse("a parameter with no name of its own");
    result_.captures.insert(parameter);
    names.push_back(parameter->getName().str());
    values.push_back(receive_object(entry, names.back(), parameter->getType()));
  }
  std::string body = compiler::call(names_.of(function), values) + ";";
  if (!returned->isVoidType()) body = receive_object(entry, result, returned) + " = " + body;

  Conversion made = finish(entry, name, body);
  if (function.isNoReturn()) made.call += " __builtin_unreachable();";
  if (!returned->isVoidType())
    made.call = "__typeof__(" + compiler::call("(" + name + ")", names) + ") " + result + "; " + made.call +
                (function.isNoReturn() ? "" : " return " + result + ";");
  return made;
}

Conversion Converter::entry_to(const clang::FunctionDecl& function, const Stmt* code, ItemRange items) {
  here_ = tokens_.location(items.first);
  directives_ = source_.directives_in(items);
  has_directives_ = true;
  check_options(function);
  const Surroundings around(function, code, items.first, tokens_);
  scope_ = around.scope;
  if (code && jumps_into(function, *code)) refuse("a label that is reached from outside");
  const std::string body = code ? statement(code) : directives_before(tokens_.location(items.end));

  // A variable that only its name can reach is copied, so that the analysis knows as much.
  Entry entry;
  for (const VarDecl* variable : result_.captures) {
    const QualType type = variable->getType();
    if (has_variable_size(type)) {
      receive_array(entry, *variable);
      continue;
    }
    const VariableUses uses = code ? find_uses(*variable, function, *code) : VariableUses();
    const std::string name = names_.of(*variable),
                      object = receive_object(entry, variable->getName().str(), type);
    const bool is_copied = type->isScalarType() && !type.isVolatileQualified() && !uses.may_be_aliased &&
                           !(around.is_in_openmp && uses.is_modified);
    entry.opening += (is_copied ? declare(type, name) : "auto& " + name) + " = " + object + ";\n";
    if (is_copied && uses.is_modified && (uses.is_read_later || around.is_in_loop))
      entry.closing += object + " = " + name + ";\n";
  }
  return finish(entry, function.getName().str() + "_" + std::to_string(items.first), body);
}

}  // namespace quartet::compiler::c
