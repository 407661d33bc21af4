#include "compiler/emit/frame.h"

#include <algorithm>

#include "compiler/directives/instances.h"
#include "compiler/emit/body.h"
#include "compiler/emit/description.h"
#include "compiler/emit/enumeration.h"
#include "compiler/emit/explain.h"
#include "compiler/emit/kernel.h"
#include "compiler/emit/ranks.h"

namespace quartet::compiler {
namespace {

class FrameWriter {
 public:
  FrameWriter(const LoopDecision& decision, const Names& names, const Edits& edits)
      : decision_(decision), names_(names), edits_(edits) {}

  Frame run() const { return !model_.as_written ? translated_around_macros() : as_written(); }

 private:
  void write_site(Writer& out, const std::string& shape) const {
    out.line("static quartet::Site " + names_("site") + " = {" +
             join({names_.place(forall_.directive->location), "quartet::Shape::" + shape,
                   format_argument(decision_.format), string_literal(reason_for_report(decision_)), "0"}) +
             "};");
  }

  Frame as_written() const {
    Writer out(names_.indentation(forall_.items.first));
    out.open("{  // Quartet: runs as written, because " + model_.as_written.reason);
    write_site(out, "original");
    out.line("quartet::Forall " + call(names_("loop"), {names_("site")}) + ";");
    return {out.text(), " }"};
  }

  // A macro such as `#define first 1` would change the generated code. Then the copies of the user's text are
  // made with their macros expanded, so that those in the way can be set aside.
  Frame translated_around_macros() const {
    const Tokens& tokens = unit_.tokens;
    Frame as_spelt = translated(edits_);
    if (tokens.user_macros_in(as_spelt.open).empty()) return as_spelt;
    Edits expanded = edits_;
    for (std::size_t item = forall_.items.first; item < forall_.items.end; ++item)
      if (!tokens.is_pragma(item) && tokens.location(item).isMacroID())
        expanded.replace({item, item + 1}, tokens.spelling(item));
    Frame frame = translated(expanded);
    const std::set<std::string> clashes = tokens.user_macros_in(frame.open);
    if (clashes.empty()) return as_spelt;
    for (const std::string& name : clashes) {
      frame.open.insert(0, "\n#pragma push_macro(\"" + name + "\")\n#undef " + name + "\n");
      frame.open += "#pragma pop_macro(\"" + name + "\")\n";
    }
    return frame;
  }

  Frame translated(Edits copy_edits) const {
    const std::string loop = names_("loop");
    Writer out(names_.indentation(forall_.items.first));
    out.open("{ QUARTET_BEGIN_GENERATED  // Quartet: " + describe(model_));
    write_site(out, model_.is_sparse ? "sparse" : "dense");
    out.line("quartet::Forall " + call(loop, {names_("site"), rows_expression(summary_, model_)}) + ";");
    const OpenMpClauses& openmp = syntax_.openmp;
    if (!openmp.threads.empty()) out.line(call(loop + ".limit_threads", {openmp.threads}) + ";");
    if (!openmp.condition.empty()) out.line(call(loop + ".parallel_if", {openmp.condition}) + ";");
    if (openmp.is_shared_with_team) out.line(loop + ".share_with_team();");
    if (model_.has_opaque_calls) out.line(loop + ".has_opaque_calls();");
    if (model_.stack_bytes > 0)
      out.line(call(loop + ".needs_stack", {std::to_string(model_.stack_bytes)}) + ";");
    if (model_.has_variable_arrays) out.line(loop + ".has_variable_arrays();");
    if (model_.may_fuse) out.line(loop + ".may_fuse();");
    if (decision_.mesh) write_mesh(out, *decision_.mesh, names_);
    keep_declared_types(out, summary_, syntax_, unit_.tokens, names_, copy_edits);
    // With OpenMP on, Clang lets no lambda capture a structured binding. A reference to one is fine.
    std::vector<std::string> bindings;
    for (const Variable& variable : summary_.terms->variables())
      if (variable.is_binding && variable.is_shadowable && !variable.name.empty())
        bindings.push_back(variable.name);
    for (const std::string& name : bindings)
      out.line("auto& " + names_(name + "_bound") + " = " + name + ";");
    out.open("if (" + loop + ".has_rows()) {");
    for (const std::string& name : bindings)
      out.line("auto& " + name + " = " + names_(name + "_bound") + ";");
    write_description(out, summary_, model_, names_, decision_.mesh || decision_.offload);
    if (unit_.options.mpi) out.line(rank_statement(model_, loop));
    write_body(out, summary_, model_, syntax_, unit_.tokens, names_, copy_edits, [&](const BodyParts& body) {
      if (decision_.mesh) write_enumeration(out, *decision_.mesh, *decision_.forall, model_, names_, body);
      if (decision_.offload)
        write_kernel(out, *decision_.offload, forall_, *decision_.forall, model_, names_, copy_edits);
    });
    out.close("} QUARTET_END_GENERATED");
    out.line("if (" + loop + ".runs_as_written()) {");
    return {out.text(), " } }"};
  }

  const LoopDecision& decision_;
  const Names& names_;
  const Edits& edits_;
  const Unit& unit_ = decision_.forall->unit;
  const Placed& forall_ = decision_.forall->placed;
  const Summary& summary_ = decision_.forall->summary;
  const ForallSyntax& syntax_ = decision_.forall->syntax;
  const LoopDescription& model_ = decision_.model;
};

}  // namespace

std::optional<Frame> write_frame(const LoopDecisions& decisions, const Names& names, const Edits& edits) {
  std::vector<Frame> frames;
  std::vector<Placed> instances;
  for (const LoopDecision& each : decisions) {
    invariant(!each.offload || !(each.mesh || each.model.as_written), "a loop has one strategy");
    frames.push_back(FrameWriter(each, names, edits).run());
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
