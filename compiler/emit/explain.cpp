#include "compiler/emit/explain.h"

#include <algorithm>

#include "compiler/source/writer.h"
#include "compiler/summary/region.h"

namespace quartet::compiler {
namespace {

std::string noun(Combine combine) {
  static constexpr const char* kNouns[] = {"sum",         "product", "minimum", "maximum",     "minimum",
                                           "maximum",     "minimum", "maximum", "bitwise and", "bitwise or",
                                           "bitwise xor", "and",     "or"};
  return kNouns[static_cast<int>(combine)];
}

std::string arrays_where(const LoopModel& model, const std::function<bool(const Array&)>& wanted) {
  std::vector<std::string> names;
  for (const Array& array : model.arrays)
    if (const std::string name = quoted(array.named_by);
        wanted(array) && std::ranges::count(names, name) == 0)
      names.push_back(name);
  return join(names);
}

std::string describe(const LoopModel& model, const Product& product) {
  static constexpr const char* kSemirings[] = {"plus-times", "min-plus", "max-times"};
  const std::string semiring =
      product.combine == Combine::logical_or ? "or-and" : kSemirings[static_cast<int>(product.semiring)];
  return semiring + (product.target ? " transposed product" : " product") + " of the matrix in " +
         arrays_where(
             model,
             [](const Array& array) { return array.role == Role::pattern || array.role == Role::values; }) +
         (product.source_pointer ? " with " + quoted(product.source_pointer)
                                 : " with a vector computed once for each column");
}

}  // namespace

std::string describe(const LoopModel& model) {
  if (!model.as_written.empty()) return model.as_written;
  std::vector<std::string> parts{model.is_ordered  ? "ordered sweep"
                                 : model.is_sparse ? "sparse rows"
                                                   : "dense vector loop"};
  if (model.product) parts.push_back(describe(model, *model.product));
  if (model.block)
    parts.push_back("product of the matrix with the dense block " + quoted(model.block->source.base));
  for (const Scatter& scatter : model.scatters)
    parts.push_back(noun(scatter.combine) + " scattered into " + quoted(scatter.base));
  for (const Reduction& reduction : model.reductions)
    parts.push_back(noun(reduction.combine) + " in " + quoted(reduction.address));
  for (const Private& variable : model.privates)
    parts.push_back("'" + variable.variable->name +
                    (variable.is_kept ? "' keeps its last value" : "' is private"));
  return join(parts, "; ");
}

std::string describe_strategy(const LoopModel& model, const std::string& format, const std::string& on_mesh) {
  if (!model.as_written.empty()) return "runs as written: " + model.as_written;
  std::string text = describe(model) + ". ";
  if (!on_mesh.empty())
    text += on_mesh + (format.empty() || format == "csr" ? "" : "; each local block is packed as " + format);
  else if (model.is_ordered)
    text += model.walk.has_key ? "Runs by dependence levels where that pays, and otherwise in order"
                               : "Runs in order unless its rows turn out to be independent";
  else if (model.product && !format.empty())
    text += "Runs on threads as " + format + ", as asked";
  else if (model.product)
    text += "Runs on threads in place, and from a packed copy once enough runs will repay it";
  else if (model.block)
    text += "Runs on threads in place, by a kernel that keeps a row of the result in registers";
  else
    text += model.is_sparse ? "Runs on threads in place, with no packed copy because " + model.no_product
                            : "Runs on threads";
  const std::string written =
      arrays_where(model, [](const Array& array) { return array.use != quartet::Use::read; });
  const std::string read = arrays_where(
      model, [](const Array& array) { return array.use == quartet::Use::read && !array.is_apart; });
  if (!read.empty()) text += ". Each run tests " + written + " for overlap with " + read;
  return text;
}

}  // namespace quartet::compiler
