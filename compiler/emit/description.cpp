// What a generated forall tells the runtime before it runs.
#include "compiler/emit/loop_writer.h"
#include "compiler/summary/access_path.h"
#include "llvm/ADT/StringExtras.h"

namespace quartet::compiler {
namespace {

class DescriptionWriter : LoopWriter {
 public:
  explicit DescriptionWriter(const LoopWriter& loop) : LoopWriter(loop) {
    printer_.name(counter_, names_("row"));
  }

  void run() {
    write_arrays();
    if (model_.inspector.has_key) {
      std::vector<std::string> key{"/* form */ 0x" + llvm::utohexstr(model_.inspector.shape, true)};
      for (Term part : model_.inspector.key) key.push_back(printer_.value(part));
      tell("key", key);
    }
    if (!is_plain_csr()) write_row_functions();
    if (model_.product) model_.product->general ? write_general_term(*this) : write_product(*model_.product);
    if (model_.dense_product) write_dense_product(*model_.dense_product);
    if (model_.csr && (model_.dense_product || !model_.inspector.touches.empty())) write_csr(*model_.csr);
    if (forall_.unit.options.mpi) write_ranks();
  }

 private:
  bool is_plain_csr() const { return model_.csr && model_.csr->plain_bounds; }

  void write_row_functions() {
    if (!model_.inspector.touches.empty()) {
      out_.line("enum { " + join(access_names(model_, names_)) + " };");
      write_inspector(*this);
      tell("inspector", {names_("inspect")});
    }
    if (const Term weight = model_.row_offset ? model_.row_offset : model_.row_length) {
      const std::string kind = model_.row_offset ? "offsets" : "lengths";
      out_.line("const auto " + names_(kind) + " = [&](long " + names_("row") + ") { return " +
                printer_.value(weight) + "; };");
      tell(kind, {names_(kind)});
    }
  }

  void tell(const std::string& what, const std::vector<std::string>& arguments) {
    tell_if(terms_.constant(1), what, arguments);
  }
  void tell_if(Term premise, const std::string& what, const std::vector<std::string>& arguments) {
    const std::string test = premise->is(1) ? "" : "if (" + printer_.value(premise) + ") ";
    out_.line(test + call(names_("loop") + "." + what, arguments) + ";");
  }

  std::string in_row(Term address, const char* which) const {
    Printer printer;
    printer.name(counter_, names_("loop") + "." + which + "()");
    return printer.pointer(address);
  }

  std::string access(const Array& array) const {
    static constexpr const char* kUses[] = {"read", "write", "scatter", "reduce"};
    static constexpr const char* kRoles[] = {"none", "pattern", "values", "selection"};
    std::vector<std::string> arguments{string_literal(name_of(array.named_by)),
                                       std::string("quartet::Use::") + kUses[static_cast<int>(array.use)]};
    std::string kind = "indirect";
    if (array.kind == quartet::Access::Kind::strided) {
      kind = "strided";
      arguments.insert(arguments.end(), {in_row(array.address, "first"), in_row(array.address, "last")});
      if (!array.elements->is(1)) arguments.push_back(printer_.value(array.elements));
    } else if (array.kind == quartet::Access::Kind::within) {
      kind = "within";
      arguments.push_back(printer_.extent(array.address));
    } else {
      arguments.push_back(array.address ? printer_.pointer(array.address) : "nullptr");
    }
    std::string text = call(names_("loop") + ".access", {call("quartet::" + kind, arguments)});
    if (array.role != Role::none) text += std::string(".") + kRoles[static_cast<int>(array.role)] + "()";
    if (is_plain_csr() && &array == &model_.arrays[*model_.csr->plain_bounds]) text += ".row_bounds()";
    if (array.is_unaliased) text += ".unaliased()";
    if (array.is_read_ahead) text += ".read_ahead()";
    if (array.is_at_entry) text += ".at_entry()";
    if (array.spacing)
      text += call(".at_column", {printer_.value(array.spacing), printer_.value(array.elements)});
    else if (array.is_at_column)
      text += ".at_column()";
    if (array.is_in_source) text += ".in_source()";
    if (array.kind == quartet::Access::Kind::within && !array.is_inspected) text += ".uninspected()";
    if (array.is_in_every_row) text += ".in_every_row()";
    if (array.on_ranks.element_bytes > 0 && array.use == quartet::Use::write && !array.is_in_every_row)
      text += call(".may_skip", {std::to_string(array.on_ranks.element_bytes)});
    return text + rank_flags(array.on_ranks);
  }

  std::string rank_flags(const ArrayOnRanks& facts) const {
    std::string text;
    if (facts.is_unsure)
      text += facts.container ? call(".unsure_outside", {printer_.extent(facts.container)}) : ".unsure()";
    if (facts.is_uncompared) text += ".uncompared()";
    if (facts.is_unsure && facts.condition && !facts.is_uncompared) {
      const std::string test = "[&]([[maybe_unused]] long " + names_("row") + ") { return " +
                               printer_.value(facts.condition) + "; }";
      text += call(".skipped_by_last", {call("quartet::last_rows_failing", {names_("loop"), test})});
    }
    if (facts.is_also_strided) text += ".also_strided()";
    if (facts.is_exact) text += ".exact()";
    if (facts.is_floating) text += ".floating()";
    if (facts.is_source_element) text += ".source_element()";
    return text;
  }

  void write_ranks() {
    const std::string loop = names_("loop");
    if (model_.no_split)
      return out_.line(call("quartet::repeat_on_ranks", {loop, string_literal(model_.no_split.reason)}) +
                       ";");
    std::vector<std::string> arguments{
        loop, model_.has_unlisted_reads ? "quartet::Reads::unlisted" : "quartet::Reads::listed"};
    for (Term scalar : model_.compared_scalars) arguments.push_back(printer_.value(scalar));
    out_.line(call("quartet::split_over_ranks", arguments) + ";");
    for (Term input : model_.other_inputs)
      out_.line(call("quartet::may_read",
                     {loop, input ? call("quartet::extent", {printer_.pointer(input)}) : kAnywhere}) +
                ";");
  }

  void write_arrays() {
    for (const Array& array : model_.arrays) out_.line(access(array) + ";");
  }

  void write_product(const Product& product) {
    std::string function = product.target ? "scatter" : "gather", source = names_("source");
    if (product.source_pointer) {
      source = printer_.pointer(product.source_pointer);
    } else {
      printer_.name(product.column_symbol, names_("column"));
      out_.line("const auto " + source + " = [&](long " + names_("column") + ") { return " +
                printer_.value(product.source) + "; };");
      function += "<" + product.scalar->name + ">";
    }
    std::vector<std::string> arguments{tag_of(product.semiring), source};
    if (product.target) arguments.push_back(printer_.pointer(product.target));
    if (product.output) arguments.push_back("/* output */ " + in_row(product.output, "first"));
    out_.line("const auto " + names_("product") + " = " + call(names_("loop") + "." + function, arguments) +
              ";");
    if (decision_.mesh || decision_.offload)
      out_.line("using " + names_("scalar") + " = typename decltype(" + names_("product") + ")::Scalar;");
  }

  void write_dense_product(const DenseProduct& product) {
    const auto block = [&](const DenseBlock& dense) {
      return join({printer_.pointer(dense.base), printer_.value(dense.spacing)});
    };
    const auto factor = [&](Term term) { return term ? printer_.value(term) : "1"; };
    const std::string options =
        join({product.is_subtracted ? call("-", {factor(product.scale)}) : factor(product.scale),
              factor(product.alpha), product.starts_at_zero ? "true" : "false",
              product.skips_empty_rows ? "true" : "false"});
    tell_if(
        model_.csr->premise, "dense_product",
        {printer_.value(product.width), block(product.source), block(product.output), "{" + options + "}"});
    if (product.addend.base)
      tell_if(model_.csr->premise, "dense_addend", {factor(product.beta), block(product.addend)});
  }

  void write_csr(const CsrArrays& csr) {
    std::vector<std::string> arguments{in_row(csr.starts, "first"), in_row(csr.ends, "first"),
                                       printer_.pointer(csr.columns),
                                       csr.values ? printer_.pointer(csr.values) : "nullptr"};
    if (!csr.base->is(0) || csr.is_negated || !csr.gives_terms)
      arguments.push_back("{" +
                          join({printer_.value(csr.base), csr.is_negated ? "true" : "false",
                                csr.gives_terms ? "false" : "true"}) +
                          "}");
    tell_if(csr.premise, is_plain_csr() ? "plain_csr" : "csr", arguments);
  }

  const Term counter_ = row_loop().counter;
};

}  // namespace

void write_description(const LoopWriter& loop) { DescriptionWriter(loop).run(); }

}  // namespace quartet::compiler
