#include "compiler/emit/frame.h"

#include <algorithm>

#include "compiler/directives/instances.h"
#include "compiler/emit/explain.h"
#include "compiler/emit/loop_writer.h"

namespace quartet::compiler {
namespace {

class FrameWriter : LoopWriter {
 public:
  explicit FrameWriter(const LoopWriter& loop) : LoopWriter(loop) {}

  Frame run(const Edits& edits) const { return model_.as_written ? as_written() : translated(edits); }

 private:
  void write_site(const std::string& shape) const {
    out_.line("static quartet::Site " + names_("site") + " = {" +
              join({names_.place(forall_.directive.location), "quartet::Shape::" + shape,
                    format_argument(decision_.format), string_literal(reason_for_report(decision_)), "0"}) +
              "};");
  }

  Frame as_written() const {
    out_.open("{  // Quartet: runs as written, because " + model_.as_written.reason);
    write_site("original");
    out_.line("quartet::Forall " + call(names_("loop"), {names_("site")}) + ";");
    return {out_.text(), " }"};
  }

  // The program's own directive lets any thread run any row, and makes each reduction's variable private.
  bool is_declared_parallel() const {
    const OpenMpClauses& openmp = syntax_.openmp;
    const auto is_in_clause = [&](const Reduction& reduction) {
      return reduction.variable &&
             std::ranges::count(openmp.must_be_reduced, reduction.variable->declaration) > 0;
    };
    return openmp.has_threads && !openmp.fixes_owners && !model_.is_ordered && !forall_.unit.options.mpi &&
           std::ranges::all_of(model_.reductions, is_in_clause);
  }

  Frame translated(Edits copy_edits) const {
    const std::string loop = names_("loop");
    out_.open("{ QUARTET_BEGIN_GENERATED  // Quartet: " + describe(model_));
    write_site(model_.is_sparse ? "sparse" : "dense");
    // With OpenMP on, Clang lets no lambda capture a structured binding. A reference to one is fine.
    std::vector<std::string> bindings;
    for (const Variable& variable : summary_.terms->variables())
      if (variable.is_binding && variable.is_shadowable && !variable.name.empty())
        bindings.push_back(variable.name);
    std::vector<std::string> arguments{names_("site"), rows_expression()};
    if (bindings.empty() && may_be_skipped()) arguments.push_back(model_.is_sparse ? offsets() : "nullptr");
    out_.line("quartet::Forall " + call(loop, arguments) + ";");
    const OpenMpClauses& openmp = syntax_.openmp;
    if (!openmp.threads.empty()) out_.line(call(loop + ".limit_threads", {openmp.threads}) + ";");
    if (!openmp.condition.empty()) out_.line(call(loop + ".parallel_if", {openmp.condition}) + ";");
    if (openmp.is_shared_with_team) out_.line(loop + ".share_with_team();");
    if (is_declared_parallel()) out_.line(loop + ".is_declared_parallel();");
    if (model_.has_opaque_calls) out_.line(loop + ".has_opaque_calls();");
    if (model_.stack_bytes > 0)
      out_.line(call(loop + ".needs_stack", {std::to_string(model_.stack_bytes)}) + ";");
    if (model_.product && model_.product->writes_source_early) out_.line(loop + ".writes_source_early();");
    if (model_.has_variable_arrays) out_.line(loop + ".has_variable_arrays();");
    if (model_.may_fuse) out_.line(loop + ".may_fuse();");
    if (decision_.mesh) write_mesh(out_, *decision_.mesh, names_);
    keep_declared_types(copy_edits);
    for (const std::string& name : bindings)
      out_.line("auto& " + names_(name + "_bound") + " = " + name + ";");
    out_.open("if (" + loop + ".has_rows()) {");
    for (const std::string& name : bindings)
      out_.line("auto& " + name + " = " + names_(name + "_bound") + ";");
    write_description(*this);
    const BodyParts body = make_body(*this, copy_edits);
    out_.lines(body.before);
    if (decision_.mesh) write_enumeration(*this, body);
    if (decision_.offload) write_kernel(*this, copy_edits);
    write_run(*this, body);
    out_.close("} QUARTET_END_GENERATED");
    out_.line("if (" + loop + ".runs_as_written()) {");
    return {out_.text(), " } }"};
  }

  // Whether, if it is small, nothing is lost by running it as written without telling the runtime. One thread
  // beats the team of an OpenMP directive there.
  bool may_be_skipped() const {
    const Unit& unit = forall_.unit;
    const bool has_known_work = model_.is_sparse ? model_.row_offset != nullptr : summary_.loops.size() == 1;
    return has_known_work && !model_.has_opaque_calls && !model_.dense_product && !model_.may_fuse &&
           !model_.no_fusion && !syntax_.openmp.has_threads && decision_.format.empty() && !decision_.mesh &&
           !unit.options.mpi && !unit.has_device();
  }

  std::string offsets() const {
    Printer printer;
    printer.name(row_loop().counter, names_("row"));
    return "[&](long " + names_("row") + ") { return " + printer.value(model_.row_offset) + "; }";
  }

  std::string rows_expression() const {
    static constexpr const char* kTests[] = {"below", "up_to", "above", "down_to", "until"};
    const Loop& rows = row_loop();
    std::string text =
        call(std::string("quartet::Rows::") + kTests[static_cast<int>(model_.bound.test)],
             {printer_.wrapped(rows.start), printer_.wrapped(model_.bound.limit), printer_.value(rows.step)});
    if (model_.bound.shift) text += call(".shifted", {printer_.wrapped(model_.bound.shift)});
    if (model_.bound.is_unsigned) text += ".as_unsigned()";
    if (rows.counter_type) text += ".template within<" + rows.counter_type->name + ">()";
    return text;
  }

  // Generated code declares some variables again, as references or copies. This names their types beforehand,
  // for the body's `decltype`s.
  void keep_declared_types(Edits& edits) const {
    std::set<std::string> outer, declared;
    for (const Variable& variable : summary_.terms->variables())
      if (!variable.is_local && variable.is_shadowable) outer.insert(variable.name);
    for (const Variable& variable : summary_.terms->variables())
      if (variable.is_local) outer.erase(variable.name);

    for (std::size_t item = syntax_.body.first; item + 3 < syntax_.body.end; ++item) {
      if (tokens_.kind(item) != clang::tok::kw_decltype || tokens_.kind(item + 3) != clang::tok::r_paren)
        continue;
      const std::string name = tokens_.spelling(item + 2), alias = names_(name + "_declared");
      if (!outer.contains(name)) continue;
      if (declared.insert(name).second) out_.line("using " + alias + " = decltype(" + name + ");");
      edits.replace({item, item + 4}, alias);
    }
  }
};

// A macro such as `#define first 1` would change the generated code. Then the copies of the user's text are
// made with their macros expanded, so that those in the way can be set aside.
Frame frame_of(const LoopDecision& decision, const Names& names, const Edits& edits) {
  invariant(!decision.offload || !(decision.mesh || decision.model.as_written), "a loop has one strategy");
  const Tokens& tokens = decision.forall->tokens;
  const ItemRange items = decision.forall->placed.items;
  const auto write = [&](const Edits& of_copies) {
    Writer out = names.writer_at(items.first);
    return FrameWriter({out, decision, names}).run(of_copies);
  };
  Frame as_spelt = write(edits);
  if (decision.model.as_written || tokens.user_macros_in(as_spelt.open).empty()) return as_spelt;
  Edits expanded = edits;
  for (std::size_t item = items.first; item < items.end; ++item)
    if (!tokens.is_pragma(item) && tokens.location(item).isMacroID())
      expanded.replace({item, item + 1}, tokens.spelling(item));
  Frame frame = write(expanded);
  const std::set<std::string> clashes = tokens.user_macros_in(frame.open);
  if (clashes.empty()) return as_spelt;
  for (const std::string& name : clashes) {
    frame.open.insert(0, "\n#pragma push_macro(\"" + name + "\")\n#undef " + name + "\n");
    frame.open += "#pragma pop_macro(\"" + name + "\")\n";
  }
  return frame;
}

}  // namespace

std::optional<Frame> write_frame(const LoopDecisions& decisions, const Names& names, const Edits& edits) {
  std::vector<Frame> frames;
  std::vector<Placed> instances;
  for (const LoopDecision& each : decisions) {
    frames.push_back(frame_of(each, names, edits));
    instances.push_back(each.forall->placed);
  }
  std::vector<std::size_t> variants;
  for (const Frame& frame : frames) variants.push_back(std::ranges::find(frames, frame) - frames.begin());
  if (std::ranges::count(variants, 0) == std::ssize(variants)) return frames[0];
  const std::optional<std::map<std::size_t, std::string>> tests =
      tell_apart(instances, variants, decisions[0].forall->tokens);
  if (!tests) return std::nullopt;

  std::string open = "{ ";
  for (const auto& [variant, test] : *tests)
    if (variant != 0)
      open += "if constexpr (" + test + ") " + frames[variant].open +
              edits.copy_with_lines(instances[0].items) + frames[variant].close + "\nelse ";
  return Frame{open + frames[0].open, frames[0].close + " }"};
}

}  // namespace quartet::compiler
