#include "compiler/directives/instances.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "compiler/source/clang_18.h"
#include "compiler/source/edits.h"
#include "compiler/source/pattern.h"
#include "compiler/source/syntax.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {
namespace {

using clang::dyn_cast;

// Constant expressions that are valid at the loop, and their values.
using Traits = std::map<std::string, std::int64_t>;

class TraitFinder {
 public:
  TraitFinder(const Placed& instance, const Tokens& tokens)
      : instance_(instance), tokens_(tokens), ast_(instance.function->getASTContext()) {}

  Traits run() {
    for (const clang::DeclContext* scope = instance_.function; scope; scope = scope->getParent()) {
      if (const auto* function = dyn_cast<clang::FunctionDecl>(scope);
          function && function->getPrimaryTemplate()) {
        const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern();
        if (pattern && pattern->getDescribedTemplateParams())
          add_parameters(*pattern->getDescribedTemplateParams(), *function->getTemplateSpecializationArgs());
      }
    }
    for (const auto& [name, size] : pattern_.pack_sizes()) add_size(name, size);
    visit(*instance_.statement);
    return traits_;
  }

 private:
  // As quartet::kind_of.
  void add_type(const std::string& text, clang::QualType type) {
    type = type.getNonReferenceType();
    if (type->isIncompleteType() || !type->isObjectType() || !type->isConstantSizeType()) return;
    const bool is_number = type->isArithmeticType() && !type->isEnumeralType() && !type->isAnyComplexType();
    const int kind = !is_number ? 0 : type->isFloatingType() ? 1 : type->isSignedIntegerType() ? 2 : 3;
    traits_["quartet::kind_of<" + text + ">()"] = 4 * ast_.getTypeSizeInChars(type).getQuantity() + kind;
  }

  void add_size(const std::string& pack, std::size_t size) {
    traits_[call("sizeof...", {pack})] = static_cast<std::int64_t>(size);
  }

  void add_value(const std::string& text, const clang::TemplateArgument& argument) {
    if (argument.getKind() == clang::TemplateArgument::Integral)
      traits_[call("long", {text})] = argument.getAsIntegral().getExtValue();
  }

  void add_parameters(const clang::TemplateParameterList& parameters,
                      const clang::TemplateArgumentList& arguments) {
    for (const auto& [parameter, argument] : llvm::zip(parameters, arguments.asArray())) {
      if (!parameter->getIdentifier() || parameter->isImplicit()) continue;
      if (argument.getKind() == clang::TemplateArgument::Type)
        add_type(parameter->getNameAsString(), argument.getAsType());
      add_value(parameter->getNameAsString(), argument);
      if (argument.getKind() != clang::TemplateArgument::Pack) continue;
      add_size(parameter->getNameAsString(), argument.pack_size());
      for (const auto& [index, element] : llvm::enumerate(argument.pack_elements()))
        add_value(element_of(parameter->getNameAsString(), index), element);
    }
  }

  // A variable from outside the loop, or a member of one.
  std::optional<std::string> outer_name(const clang::Expr* expression) const {
    const clang::Expr* root = expression = expression->IgnoreParenImpCasts();
    while (const auto* member = dyn_cast<clang::MemberExpr>(root))
      root = member->getBase()->IgnoreParenImpCasts();
    const auto* name = dyn_cast<clang::DeclRefExpr>(root);
    const std::optional<std::size_t> declared =
        name ? tokens_.find(name->getDecl()->getLocation()) : std::nullopt;
    const std::optional<ItemRange> items = tokens_.find(expression->getSourceRange());
    if (!items ||
        (name ? !declared || instance_.items.contains(*declared) : !clang::isa<clang::CXXThisExpr>(root)))
      return std::nullopt;
    const std::optional<std::string> element = name ? pattern_.name_in_pack(*name->getDecl()) : std::nullopt;
    if (element) return root == expression && !element->empty() ? element : std::nullopt;
    // A qualifier may be a pack of types.
    if (pattern_.is_expanded(expression->getBeginLoc()) && items->end > items->first + 1) return std::nullopt;
    return Edits(tokens_).copy(*items);
  }

  void visit(const clang::Stmt& node) {
    const clang::Expr* array = nullptr;
    if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(&node)) array = subscript->getBase();
    if (const auto* overloaded = dyn_cast<clang::CXXOperatorCallExpr>(&node);
        overloaded && overloaded->getOperator() == clang::OO_Subscript &&
        overloaded->getArg(1)->getType()->isIntegerType())
      array = overloaded->getArg(0);
    if (const std::optional<std::string> name = array ? outer_name(array) : std::nullopt)
      add_type("decltype(" + *name + "[0])", clang::cast<clang::Expr>(node).getType());
    if (const auto* expression = dyn_cast<clang::Expr>(&node);
        expression && expression->isGLValue() && clang::isa<clang::DeclRefExpr, clang::MemberExpr>(node))
      if (const std::optional<std::string> name = outer_name(expression))
        add_type("decltype(" + *name + ")", expression->getType());
    if (const auto* parameter = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(&node);
        parameter && parameter->getType()->isIntegralOrEnumerationType())
      if (const std::optional<std::size_t> item = tokens_.find(parameter->getNameLoc());
          item && !parameter->getPackIndex())
        traits_[call("long", {tokens_.spelling(*item)})] =
            parameter->EvaluateKnownConstInt(ast_).getExtValue();
    for (const clang::Stmt* child : children_of(node)) visit(*child);
  }

  const Placed& instance_;
  const Tokens& tokens_;
  const clang::ASTContext& ast_;
  const Pattern pattern_{innermost(*instance_.statement), *instance_.function};
  Traits traits_;
};

}  // namespace

std::optional<std::map<std::size_t, std::string>> tell_apart(const std::vector<Placed>& instances,
                                                             const std::vector<std::size_t>& variants,
                                                             const Tokens& tokens) {
  // Each branch has a copy of the loop, and a function cannot have a label twice.
  if (any_node(Pattern(innermost(*instances[0].statement), *instances[0].function).as_written(),
               llvm::IsaPred<clang::LabelStmt>))
    return std::nullopt;

  std::vector<Traits> traits;
  for (const Placed& instance : instances) traits.push_back(TraitFinder(instance, tokens).run());

  // Only as many traits as it takes, and only those that every instance has.
  std::vector<std::vector<std::string>> tests(instances.size());
  const auto confusions = [&](const std::vector<std::vector<std::string>>& candidate) {
    int count = 0;
    for (std::size_t a = 0; a < variants.size(); ++a)
      for (std::size_t b = 0; b < a; ++b) count += variants[a] != variants[b] && candidate[a] == candidate[b];
    return count;
  };
  for (const auto& [trait, value] : traits[0]) {
    if (!std::ranges::all_of(traits, [&](const Traits& each) { return each.contains(trait); })) continue;
    std::vector<std::vector<std::string>> longer = tests;
    for (std::size_t k = 0; k < longer.size(); ++k)
      longer[k].push_back(trait + " == " + std::to_string(traits[k].at(trait)));
    if (confusions(longer) < confusions(tests)) tests = std::move(longer);
  }
  if (confusions(tests) > 0) return std::nullopt;

  std::map<std::size_t, std::set<std::string>> alternatives;
  for (std::size_t k = 0; k < variants.size(); ++k)
    alternatives[variants[k]].insert("(" + join(tests[k], " && ") + ")");
  std::map<std::size_t, std::string> conditions;
  for (const auto& [variant, any] : alternatives)
    conditions[variant] = join({any.begin(), any.end()}, " || ");
  return conditions;
}

}  // namespace quartet::compiler
