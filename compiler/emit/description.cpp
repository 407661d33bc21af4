#include "compiler/emit/description.h"

#include "compiler/emit/printer.h"
#include "compiler/emit/ranks.h"
#include "compiler/emit/walk_writer.h"
#include "compiler/summary/region.h"

namespace quartet::compiler {
namespace {

class DescriptionWriter {
 public:
  DescriptionWriter(Writer& out, const Summary& summary, const LoopModel& model, const Names& names)
      : out_(out),
        summary_(summary),
        model_(model),
        names_(names),
        counter_(summary.loops[model.row_loop].counter) {
    printer_.name(counter_, names_("row"));
  }

  void run() {
    write_arrays();
    if (!model_.walk.touches.empty()) {
      write_walk(out_, summary_, model_, names_);
      tell("walk", {names_("walk")});
    }
    if (model_.walk.has_key) {
      std::vector<std::string> key{std::to_string(model_.walk.shape) + "L"};
      for (Term part : model_.walk.key) key.push_back(printer_.value(part));
      tell("key", key);
    }
    if (const Term weight = model_.row_offset ? model_.row_offset : model_.row_length) {
      const std::string kind = model_.row_offset ? "offsets" : "lengths";
      out_.line("const auto " + names_(kind) + " = [&](long " + names_("row") + ") { return " +
                printer_.value(weight) + "; };");
      tell(kind, {names_(kind)});
    }
    if (model_.product) write_product(*model_.product);
    if (model_.block) write_block_product(*model_.block);
    if (model_.csr && (model_.block || !model_.walk.touches.empty())) write_csr(*model_.csr);
  }

 private:
  void tell(const std::string& what, const std::vector<std::string>& arguments) {
    tell_if(summary_.terms->constant(1), what, arguments);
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
    std::string kind = "walked";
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
    std::string text = call("quartet::Access::" + kind, arguments);
    if (array.role != Role::none)
      text += std::string(".as(quartet::Role::") + kRoles[static_cast<int>(array.role)] + ")";
    if (array.is_apart) text += ".apart()";
    if (array.steers) text += ".steers()";
    if (array.is_by_entry) text += ".by_entry()";
    if (array.spacing)
      text += call(".by_column", {printer_.value(array.spacing), printer_.value(array.elements)});
    else if (array.is_by_column)
      text += ".by_column()";
    if (array.is_per_column) text += ".per_column()";
    if (array.kind == quartet::Access::Kind::within && !array.is_walked) text += ".unwalked()";
    if (array.is_in_every_row) text += ".every_row()";
    return text + rank_flags(array, counter_, names_);
  }

  void write_arrays() {
    if (model_.arrays.empty()) return;
    out_.open(names_("loop") + ".accesses({");
    for (const Array& array : model_.arrays) out_.line(access(array) + ",");
    out_.close("});");
  }

  void write_product(const Product& product) {
    const std::string scalar = names_("scalar"), source = names_("source");
    if (product.source_pointer) {
      out_.line("const auto* const " + source + " = " + printer_.pointer(product.source_pointer) + ";");
      out_.line("using " + scalar + " = std::decay_t<decltype(*" + source + ")>;");
    } else {
      printer_.name(product.column_symbol, names_("column"));
      out_.line("using " + scalar + " = " + product.scalar->name + ";");
      out_.line("const auto " + source + " = [&](long " + names_("column") + ") { return " +
                printer_.value(product.source) + "; };");
    }
    std::vector<std::string> arguments{tag_of(product.semiring), source};
    if (product.target) arguments.insert(arguments.begin() + 1, printer_.pointer(product.target));
    tell((product.target ? "transposed<" : "gather<") + scalar + ">", arguments);
    if (product.output) tell("only_stores", {in_row(product.output, "first")});
  }

  void write_block_product(const BlockProduct& product) {
    const auto block = [&](const DenseBlock& dense) {
      return call("quartet::block", {printer_.pointer(dense.base), printer_.value(dense.spacing)});
    };
    const auto factor = [&](Term term) { return term ? printer_.value(term) : "1"; };
    const std::string options =
        join({product.is_subtracted ? call("-", {factor(product.scale)}) : factor(product.scale),
              factor(product.alpha), product.starts_at_zero ? "true" : "false",
              product.skips_empty_rows ? "true" : "false"});
    tell_if(
        model_.csr->premise, "block_product",
        {printer_.value(product.width), block(product.source), block(product.output), "{" + options + "}"});
    if (product.addend.base)
      tell_if(model_.csr->premise, "block_addend", {factor(product.beta), block(product.addend)});
  }

  void write_csr(const CsrArrays& csr) {
    std::vector<std::string> arguments{in_row(csr.starts, "first"), in_row(csr.ends, "first"),
                                       printer_.pointer(csr.columns),
                                       csr.values ? printer_.pointer(csr.values) : "nullptr"};
    if (!csr.base->is(0) || csr.is_negated || !csr.gives_terms)
      arguments.push_back("{" +
                          join({printer_.value(csr.base), csr.is_negated ? "true" : "false",
                                csr.gives_terms ? "true" : "false"}) +
                          "}");
    tell_if(csr.premise, "csr", arguments);
  }

  Writer& out_;
  const Summary& summary_;
  const LoopModel& model_;
  const Names& names_;
  Term counter_;
  Printer printer_;
};

}  // namespace

std::string rows_expression(const Summary& summary, const LoopModel& model) {
  static constexpr const char* kTests[] = {"below", "up_to", "above", "down_to", "until"};
  const Loop& rows = summary.loops[model.row_loop];
  const Printer printer;
  std::string text =
      call(std::string("quartet::Rows::") + kTests[static_cast<int>(model.bound.test)],
           {printer.wrapped(rows.start), printer.wrapped(model.bound.limit), printer.value(rows.step)});
  if (model.bound.shift) text += call(".shifted", {printer.wrapped(model.bound.shift)});
  if (model.bound.is_unsigned) text += ".as_unsigned()";
  if (rows.counter_type) text += ".template within<" + rows.counter_type->name + ">()";
  return text;
}

void write_description(Writer& out, const Summary& summary, const LoopModel& model, const Names& names) {
  DescriptionWriter(out, summary, model, names).run();
}

}  // namespace quartet::compiler
