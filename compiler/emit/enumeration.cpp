// The SPMD code of a loop on a mesh: the enumerations of the Bandera paper's Figure 3.
#include <algorithm>

#include "clang/Basic/SourceManager.h"
#include "compiler/emit/loop_writer.h"

namespace quartet::compiler {
namespace {

using Rows = MeshStrategy::Rows;
using Entries = MeshStrategy::Entries;
using Interchange = MeshStrategy::Interchange;

std::string spread_expression(const std::string& spread) {
  if (spread == "auto") return "quartet::Spread()";
  if (spread == "*") return "quartet::Spread::whole()";
  return "quartet::Spread::" + spread + (spread.ends_with(')') ? "" : "()");
}

// Writes lines of our own, in which `$` stands for the prefix of generated names, and counts their braces.
class Loops {
 public:
  Loops(Writer& out, const Names& names) : out_(out), prefix_(names("")) {}

  std::string named(std::string_view text) const {
    std::string result;
    for (const char letter : text) result += letter == '$' ? prefix_ : std::string(1, letter);
    return result;
  }
  void line(std::string_view text) { out_.line(named(text)); }
  void open(std::string_view text) { open_as_is(named(text)); }
  void open_as_is(const std::string& text) {
    out_.open(text + " {");
    ++depth_;
  }
  int depth() const { return depth_; }
  void close_to(int depth) {
    for (; depth_ > depth; --depth_) out_.close();
  }

 private:
  Writer& out_;
  std::string prefix_;
  int depth_ = 0;
};

// Opens the loops that give $i each local row in turn. Returns the global row.
std::string open_rows(Loops& code, Rows rows, bool is_stretch) {
  if (rows == Rows::global || rows == Rows::local) {
    code.open("for (long $course = 0, $courses = $rows.courses(); $course < $courses; ++$course)");
    code.line("const auto $offsets = $rows.offsets($course);");
  }
  switch (rows) {
    case Rows::global:
      code.open(
          "for (long $offset = $offsets.first; $offset <= $offsets.last; $offset += $rows.triplet.stride)");
      code.line("const long $i = $rows.g2l($rows.global($course, $offset));");
      return "$rows.global($course, $offset)";
    case Rows::local:
      code.line("long $i = $rows.g2l($rows.global($course, $offsets.first));");
      code.open(
          "for (long $offset = $offsets.first; $offset <= $offsets.last; $offset += $rows.triplet.stride, "
          "$i += $rows.triplet.stride)");
      return "$rows.global($course, $offset)";
    case Rows::dense_table:
      code.open("for (long $io = 0; $io < $rows.nlr; ++$io)");
      code.line("const long $i = $rows.dense_table[$io];");
      break;
    case Rows::full:
      code.open(is_stretch ? "for (long $i = $rows.start; $i < $rows.start + $rows.nlr; ++$i)"
                           : "for (long $i = 0; $i < $rows.count; ++$i)");
      break;
    case Rows::full_or_table:
      code.open("for (long $io = 0; $io < $rows.nlr; ++$io)");
      code.line(std::string("const long $i = $rows.is_full() ? ") + (is_stretch ? "$rows.start + " : "") +
                "$io : $rows.dense_table[$io];");
      break;
  }
  return "$rows.l2g($i)";
}

void name_descriptors(Loops& code, Entries entries) {
  if (entries == Entries::quartet) {
    code.line("const auto* const $RA = $block.ra;");
    code.line("const auto* const $CS = $block.cs;");
    code.line("const quartet::Section $section = $processor.section;");
  } else if (entries == Entries::sparse_table) {
    code.line("const auto* const $sp_bounds = $block.sp_bounds;");
    code.line("const auto* const $sp_index = $block.sp_index;");
  } else {
    code.line("const auto* const $Row = $block.row;");
  }
}

// Opens the loop over the entries that the block has in row $i. Returns an entry's place in Data.
std::string open_entries(Loops& code, const MeshStrategy& strategy) {
  const bool is_quartet = strategy.entries == Entries::quartet,
             is_crs = strategy.entries == Entries::local_crs;
  const std::string bounds = is_crs ? "$Row" : "$sp_bounds";
  const std::string first = is_quartet ? "$RA[$i] + $section.loff" : bounds + "[$i]";
  std::string end = is_quartet ? "$RA[$i + 1] - $section.roff" : bounds + "[$i + 1]";
  if (strategy.groups_indirections) code.line("const long $bound = " + std::exchange(end, "$bound") + ";");
  code.open("for (long $j = " + first + (is_quartet ? "; $j <= " : "; $j < ") + end +
            (is_quartet ? "; $j += $section.stride)" : "; ++$j)"));
  if (is_crs) return "$j";

  std::string slot = is_quartet ? "$CS[$j]" : "$sp_index[$j]";
  if (strategy.groups_indirections) code.line("const long $slot = " + std::exchange(slot, "$slot") + ";");
  if (!is_quartet) return slot;
  code.open("if (" + slot + " > 0)");
  return slot + " - 1";
}

class EnumerationWriter : LoopWriter {
 public:
  EnumerationWriter(const LoopWriter& loop, const BodyParts& body) : LoopWriter(loop), body_(body) {}

  void run() {
    const bool lists_entries = !model_.product && strategy_.entries != Entries::as_written;
    if (const std::optional<Nest>& nest = model_.nest)
      out_.line(names_("mesh") + ".section = {" +
                join({printer_.value(nest->loff), printer_.value(nest->roff), printer_.value(nest->stride)}) +
                "};");
    if (lists_entries) write_entry_list();
    out_.open(code_.named("const auto $enumerate = [&](const quartet::Processor& $processor) {"));
    code_.line("const quartet::LocalRows $rows = $processor.rows;");
    if (lists_entries) replace_entry_loop();
    if (model_.product)
      write_product(*model_.product);
    else
      write_statements();
    out_.close("};");
    code_.line("$mesh.enumerate($enumerate);");
  }

 private:
  const Loop& loop(int id) const { return summary_.loops[id]; }

  void write_product(const Product& product) {
    const bool has_data = product.entries[0].value != nullptr;
    code_.line("const quartet::LocalBlock& $block = *$processor.first_block;");
    name_descriptors(code_, strategy_.entries);
    if (has_data) code_.line("const auto* const $Data = static_cast<const $scalar*>($block.data);");
    code_.line("const auto* const $Column = $block.column;");
    code_.line("const auto* const $X = static_cast<const $scalar*>($processor.source);");
    code_.line("auto* const $Y = static_cast<$scalar*>($processor.results);");

    // A real sum needs none of the care for NaNs and infinities that the other semirings take.
    const bool is_plain =
        product.semiring == Semiring::plus_times && product.scalar->kind == Type::Kind::real;
    if (!is_plain) code_.line("using $Ring = quartet::AlgebraOf<" + tag_of(product.semiring) + ">;");
    const std::string total = strategy_.groups_indirections ? "$partial" : "$Y[$i]";
    open_rows(code_, strategy_.rows, false);
    code_.line((strategy_.groups_indirections ? "$scalar " : "") + total +
               (is_plain ? " = -$scalar();" : " = $Ring::empty<$scalar>();"));
    const int in_row = code_.depth();
    const std::string place = open_entries(code_, strategy_), value = "$Data[" + place + "]";
    std::string term = "$X[$Column[" + place + "]]";
    if (has_data) term = is_plain ? value + " * " + term : call("$Ring::term", {value, term});
    code_.line(total + (is_plain ? " += " + term : " = " + call("$Ring::add", {total, term})) + ";");
    code_.close_to(in_row);
    if (strategy_.groups_indirections) code_.line("$Y[$i] = $partial;");
    code_.close_to(0);
  }

  void write_entry_list() {
    const Nest& nest = *model_.nest;
    const Loop& entries = loop(nest.loop);
    Printer printer;
    const std::string counter = names_("j");
    printer.name(loop(model_.row_loop).counter, names_("row"));
    printer.name(entries.counter, counter);
    out_.open(code_.named("const auto $list_entries = [&](long $row, auto& $visitor) {"));
    if (!nest.guard.empty()) code_.open_as_is("if (" + printer.value(terms_.all(nest.guard)) + ")");
    code_.open_as_is("for (long " + counter + " = " + printer.value(entries.start) + "; " +
                     printer.value(entries.condition) + "; " + counter +
                     " += " + printer.value(entries.step) + ")");
    std::vector<std::string> entry = {printer.value(nest.column)};
    const std::string guard = nest.value_guard.empty() ? "" : printer.value(terms_.all(nest.value_guard));
    if (nest.value)
      entry.push_back(guard.empty() ? printer.value(nest.value)
                                    : "(" + guard + ") ? " + printer.value(nest.value) + " : 0");
    out_.line(call(names_("visitor") + ".entry", entry) + ";");
    code_.close_to(0);
    out_.close("};");
    code_.line("$mesh.list_entries($list_entries);");
    if (!strategy_.runs_on_data()) code_.line("$mesh.numbers_iterations = true;");
    if (nest.value && nest.value->type->name == "float")
      code_.line("$mesh.scalar = quartet::Scalar::float32;");
  }

  // Opens the loops over the entries of row $i. Returns an entry's place in Data, whose elements have that
  // type.
  std::string open_blocks(Loops& code, const std::string& datum) const {
    code.open("for (const quartet::LocalBlock& $block : $processor)");
    name_descriptors(code, strategy_.entries);
    if (!datum.empty())
      code.line("const auto* const $Data = static_cast<const " + datum + "*>($block.data);");
    if (strategy_.runs_on_data()) code.line("const auto* const $Column = $block.column;");
    return code.named(open_entries(code, strategy_));
  }

  // The user's statements read the entry from Data and Column.
  void take_entries(Writer& header, Loops& code) {
    const Term value = model_.nest->value;
    const std::string place = open_blocks(code, value ? value->type->name : "");
    const std::string type = "std::decay_t<decltype(" + edits_.copy(strategy_.column_texts[0]) + ")>";
    header.line(code.named("const auto $column = static_cast<") + type +
                code.named(">($processor.lowest_column + $Column[") + place + "]);");
    for (const ItemRange text : strategy_.column_texts) edits_.replace(text, names_("column"));
    for (const ItemRange text : strategy_.value_texts)
      edits_.replace(text, names_("Data") + "[" + place + "]");
  }

  // They need more than that, so Data holds the number of each entry's iteration, from which the variables of
  // the header get their values.
  void take_iterations(Writer& header, Loops& code) {
    for (const Advancing& each : model_.nest->advancing) {
      const std::string name = each.variable->name, step = names_(name + "_step");
      out_.line("const long " + step + " = " + printer_.value(each.step) + ";");
      header.line("quartet::Cursor " + call(names_(name + "_entry"), {name, step}) + ";");
    }
    const std::string iteration = names_("Data") + "[" + open_blocks(code, "std::uint32_t") + "]";
    for (const Advancing& each : model_.nest->advancing)
      header.line(each.variable->name + " = " +
                  call(names_(each.variable->name + "_entry") + ".at", {iteration}) + ";");
  }

  // The user's first clause stays.
  void replace_entry_loop() {
    const LoopText& text = strategy_.entry_text;
    Writer header(names_.indentation(text.header.first) + kNestedIndent);
    Loops code(header, names_);
    header.verbatim("");
    strategy_.runs_on_data() ? take_entries(header, code) : take_iterations(header, code);
    if (strategy_.interchange == Interchange::inside_entries) header.line(take_dense_header());
    const clang::PresumedLoc place = tokens_.sources().getPresumedLoc(tokens_.location(text.start.end));
    header.verbatim("#line " + std::to_string(place.getLine()));

    edits_.replace({text.whole.first, text.start.first},
                   strategy_.runs_on_data() ? "{ [[maybe_unused]] " : "{");
    edits_.replace({text.start.end, text.header.end}, header.text() + std::string(place.getColumn(), ' '));
    edits_.wrap(text.whole, "", " " + std::string(code.depth() + 1, '}'));
  }

  // Inside the entries, the dense loop no longer keeps a row's bounds from being read: a test takes its
  // place.
  std::string take_dense_header() {
    const Loop& dense = loop(strategy_.dense_loop);
    const std::string header = body_.edits.copy(strategy_.dense_text.header);
    const Term runs = is_entered(dense, terms_);
    const bool needs_test = strategy_.interchange == Interchange::inside_entries && !runs->is(1);
    edits_.replace(strategy_.dense_text.header, needs_test ? "if (" + printer_.value(runs) + ")" : "");
    return header;
  }

  void write_statements() {
    const bool by_row = strategy_.has_part_for_each_row;
    if (!by_row) {
      code_.line("const quartet::Processor& $strip = $processor;");
      out_.lines(body_.in_strip);
    }
    if (strategy_.interchange == Interchange::outside_rows) code_.open_as_is(take_dense_header());
    const std::string row = open_rows(code_, strategy_.rows, true);
    code_.line("const long $index = " + row + ";");
    if (by_row) {
      code_.line("const quartet::Processor $strip = $processor.at_row($index);");
      out_.lines(body_.in_strip);
    }
    out_.lines(body_.in_row);
    if (by_row) out_.open("do {");  // for the user's `continue`
    out_.verbatim(edits_.copy_with_lines(syntax_.body));
    if (by_row) out_.close("} while (false);");
    if (!by_row) code_.close_to(0);
    out_.lines(body_.end_of_strip);
    code_.close_to(0);
  }

  static constexpr unsigned kNestedIndent = 6;

  Loops code_{out_, names_};
  const MeshStrategy& strategy_ = *decision_.mesh;
  const BodyParts& body_;
  Edits edits_ = body_.edits;
};

}  // namespace

std::string distribution_expression(const Mapping& mapping) {
  std::vector<std::string> parts(2, spread_expression("auto"));
  std::ranges::transform(mapping.distribute.arguments, parts.begin(), spread_expression);
  if (mapping.onto.is_given()) parts.push_back(call("quartet::Mesh::of", mapping.onto.arguments));
  return "quartet::Distribution{" + join(parts) + "}";
}

void write_mesh(Writer& out, const MeshStrategy& strategy, const Names& names) {
  const Mapping& mapping = strategy.mapping;
  const std::string method = mapping.enumerate.is_given() ? mapping.enumerate.arguments[0] : "automatic";
  out.line("quartet::OnMesh " +
           call(names("mesh"),
                {names("loop"), distribution_expression(mapping), "quartet::Enumeration::" + method}) +
           ";");
  const auto set = [&](const char* flag, bool is_set) {
    if (is_set) out.line(names("mesh") + "." + flag + " = true;");
  };
  set("splits_entries", strategy.splits_entries);
  set("is_column_compressed", strategy.is_column_compressed);
  set("needs_no_turns", strategy.needs_no_turns);
  set("interchanges_entries", strategy.interchange == Interchange::inside_entries);
  set("has_part_for_each_row", strategy.has_part_for_each_row);
}

void write_enumeration(const LoopWriter& loop, const BodyParts& body) { EnumerationWriter(loop, body).run(); }

}  // namespace quartet::compiler
