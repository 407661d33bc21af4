#include "compiler/forall.h"

#include <algorithm>

#include "compiler/directives/instances.h"
#include "compiler/emit/body.h"
#include "compiler/emit/description.h"
#include "compiler/emit/enumeration.h"
#include "compiler/emit/explain.h"
#include "compiler/emit/ranks.h"
#include "compiler/holds/written_extents.h"
#include "compiler/offload/kernel.h"

namespace quartet::compiler {
namespace {

// What goes around the user's loop, which stays where it is for the runs that need it.
struct Frame {
  std::string open, close;
  bool operator==(const Frame&) const = default;
};

class ForallTranslator {
 public:
  ForallTranslator(const Placed& forall, Unit& unit)
      : forall_(forall),
        directive_(*forall.directive),
        unit_(unit),
        names_(unit.names),
        syntax_(read_forall(forall, unit.tokens)),
        request_(device_request(directive_, unit)),
        summary_(summary_for(request_.has_value())) {
    report_obstacles();
    if (!try_device()) plan_for_host();
  }

  // False if it had no kernel anyway.
  bool keep_on_host(HostOnly why) {
    if (!offload_) return false;
    offload_.reset();
    refuse_device(std::move(why));
    plan_for_host();
    return true;
  }

  // In a way that is the same for every instantiation.
  void give_up(const std::string& reason) {
    model_.as_written = reason;
    unserved_.clear();
    mesh_.reset();
    has_given_up_ = true;
  }
  const LoopModel& model() const { return model_; }

  Frame frame() const { return model_.as_written.empty() ? translated_around_macros() : as_written(); }

  void report() const {
    if (offload_)
      unit_.diagnostics.remark(directive_.location, describe(model_) + ". " + describe(*offload_, model_));
    else
      report_host();
  }

  void report_host() const {
    const std::string format = pinned_format();
    unit_.diagnostics.remark(
        directive_.location,
        describe_strategy(model_, format, mesh_ ? describe(*mesh_, summary_, model_) : "") +
            (unserved_.empty() ? "" : ". Left on auto: " + unserved_) +
            (unit_.options.mpi ? describe_on_ranks(model_) : "") +
            (host_only_ ? ". Stays on the host, because " + host_only_->reason : ""));
    if (!directive_.format || !format.empty()) return;
    const std::string why = !model_.as_written.empty() ? model_.as_written
                            : model_.is_sparse         ? model_.no_product
                                                       : "it reads no sparse matrix";
    unit_.diagnostics.error(directive_.format->location,
                            "format(" + directive_.format->text + ") cannot serve this loop, because " + why,
                            "remove the clause, and the loop runs in the best way that it can");
  }

 private:
  LoopSource source() const { return {summary_, syntax_, unit_.tokens}; }

  Summary summary_for(bool device) const {
    return summarize(*syntax_.loop, *forall_.function,
                     {.privates = syntax_.openmp.privates, .places_captures = device});
  }

  bool try_device() {
    if (!request_) return false;
    if (unit_.options.mpi) return refuse_device({"--mpi runs loops on the ranks' hosts"}), false;
    build(false, true);
    std::variant<Offload, HostOnly> planned = plan_offload(forall_, *request_, source(), model_);
    if (auto* why = std::get_if<HostOnly>(&planned))
      refuse_device(std::move(*why));
    else
      offload_ = std::get<Offload>(std::move(planned));
    return offload_.has_value();
  }

  void refuse_device(HostOnly why) {
    if (request_ == device::Request::clause)
      unit_.diagnostics.error(why.where.isValid() ? why.where : directive_.location,
                              "'target(device)' cannot serve this loop, because " + why.reason,
                              "remove the clause, and the loop runs on the host", directive_.location);
    host_only_ = std::move(why);
  }

  void plan_for_host() {
    if (request_) summary_ = summary_for(false);
    if (!try_options() && !try_clauses()) build(false);
  }

  void build(bool wants_nest, bool for_device = false) {
    model_ = build_model(summary_, syntax_,
                         {.strict_aliasing = unit_.options.strict_aliasing,
                          .wants_nest = wants_nest,
                          .may_fuse = unit_.grouped.contains(&directive_),
                          .on_ranks = unit_.options.mpi,
                          .for_device = for_device});
  }

  bool has_packed_format_clause() const { return directive_.format && directive_.format->text != "csr"; }

  MeshStrategy strategy_for(const Mapping& mapping) {
    build(true);
    return choose_mesh_strategy(source(), model_, mapping, unit_.options);
  }

  // The options fill in what the clauses leave open, and give way where they cannot serve.
  bool try_options() {
    Mapping mapping = unit_.options.mapping;
    if (has_packed_format_clause()) mapping.enumerate = {};
    if (!mapping.is_given()) return false;
    for (const auto clause : {&Mapping::distribute, &Mapping::onto, &Mapping::enumerate})
      if ((directive_.mapping.*clause).is_given()) mapping.*clause = directive_.mapping.*clause;
    const MeshStrategy strategy = strategy_for(mapping);
    if (!model_.is_sparse || (has_packed_format_clause() && !model_.product)) return false;
    if (strategy.obstacle.empty())
      mesh_ = strategy;
    else
      unserved_ =
          std::string("--") + strategy.culprit + " cannot serve this loop, because " + strategy.obstacle;
    return mesh_.has_value();
  }

  bool try_clauses() {
    const Mapping& mapping = directive_.mapping;
    if (!mapping.is_given()) return false;
    if (mapping.enumerate.is_given() && has_packed_format_clause())
      unit_.diagnostics.error(mapping.enumerate.location,
                              "'enumerate' implies format(csr), not format(" + directive_.format->text + ")",
                              "remove one of the two clauses");
    const MeshStrategy strategy = strategy_for(mapping);
    if (strategy.obstacle.empty())
      mesh_ = strategy;
    else
      unit_.diagnostics.error(
          strategy.culprit_location,
          std::string("'") + strategy.culprit + "' cannot serve this loop, because " + strategy.obstacle,
          "remove the clause, and the loop runs in the best way that it can");
    return mesh_.has_value();
  }

  void report_obstacles() const {
    for (const Obstacle& obstacle : summary_.obstacles) {
      const auto refuse = [&](const char* remedy, clang::SourceLocation where = {}) {
        unit_.diagnostics.error(obstacle.where, "this forall cannot be analysed: " + obstacle.reason, remedy,
                                where);
      };
      if (obstacle.kind == Obstacle::Kind::unseen_call && !directive_.is_independent)
        refuse(
            "move it out of the loop or make its effects visible; or add 'independent' here if it neither "
            "throws nor carries a dependence between rows",
            directive_.location);
      if (obstacle.kind == Obstacle::Kind::may_throw) refuse("set a flag in the loop, and throw after it");
      if (obstacle.kind == Obstacle::Kind::jump)
        refuse("set a flag in the loop and act on it afterwards, or remove the forall");
    }
  }

  std::string wanted_format() const {
    if (mesh_ && mesh_->mapping.enumerate.is_given()) return "csr";
    return directive_.format ? directive_.format->text : unit_.options.format;
  }

  std::string pinned_format() const {
    const std::string wanted = wanted_format();
    const bool can_serve =
        model_.as_written.empty() && (wanted == "csr" ? model_.is_sparse : model_.product.has_value());
    return can_serve && wanted != "auto" ? wanted : "";
  }

  void write_site(Writer& out, const std::string& shape, const std::string& heading) const {
    std::string reason = describe(model_);
    if (model_.as_written.empty() && model_.is_sparse && !model_.product && !model_.block)
      reason += "; not packed because " + model_.no_product;
    if (!unserved_.empty()) reason += "; left on auto: " + unserved_;
    if (unit_.options.mpi && !model_.as_written.empty()) reason += "; runs on every rank";
    if (host_only_) reason += "; on the host, because " + host_only_->reason;
    out.open("{  // Quartet: " + heading);
    out.line("static quartet::Site " +
             call(names_("site"), {names_.place(directive_.location), "quartet::Shape::" + shape,
                                   format_argument(pinned_format()), string_literal(reason)}) +
             ";");
  }

  Frame as_written() const {
    Writer out(names_.indentation(forall_.items.first));
    write_site(out, "original", "runs as written, because " + model_.as_written);
    out.line("quartet::Forall " + call(names_("loop"), {names_("site")}) + ";");
    const std::vector<std::string> written =
        has_given_up_ ? std::vector<std::string>{kAnywhere} : find_written_extents(summary_).extents;
    if (!written.empty()) out.line("const quartet::Change " + call(names_("change"), written) + ";");
    return {out.text(), " }"};
  }

  // A macro such as `#define first 1` would change the generated code. Then the copies of the user's text are
  // made with their macros expanded, so that those in the way can be set aside.
  Frame translated_around_macros() const {
    const Tokens& tokens = unit_.tokens;
    Frame as_spelt = translated(unit_.copy_edits);
    if (tokens.user_macros_in(as_spelt.open).empty()) return as_spelt;
    Edits expanded = unit_.copy_edits;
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

  Frame translated(const Edits& copy_edits) const {
    const std::string loop = names_("loop");
    Writer out(names_.indentation(forall_.items.first));
    write_site(out, model_.is_sparse ? "sparse" : "dense", describe(model_));
    out.line("QUARTET_BEGIN_GENERATED");
    out.line("quartet::Forall " + call(loop, {names_("site"), rows_expression(summary_, model_)}) + ";");
    const OpenMpClauses& openmp = syntax_.openmp;
    if (!openmp.threads.empty()) out.line(call(loop + ".limit_threads", {openmp.threads}) + ";");
    if (!openmp.condition.empty()) out.line(call(loop + ".parallel_if", {openmp.condition}) + ";");
    if (openmp.is_shared_with_team) out.line(loop + ".share_with_team();");
    if (model_.has_opaque_calls) out.line(loop + ".has_opaque_calls();");
    if (model_.may_fuse) out.line(loop + ".may_fuse();");
    if (mesh_) write_mesh(out, *mesh_, names_);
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
    write_description(out, summary_, model_, names_);
    if (unit_.options.mpi) out.line(rank_statement(model_, loop));
    write_body(out, summary_, model_, syntax_, unit_.tokens, names_, copy_edits, [&](const BodyParts& body) {
      if (mesh_) write_enumeration(out, *mesh_, source(), model_, names_, body);
      if (offload_) write_kernel(out, *offload_, forall_, source(), model_, names_, copy_edits);
    });
    out.close();
    out.line("QUARTET_END_GENERATED");
    out.line("if (" + loop + ".runs_as_written()) {");
    return {out.text(), " } }"};
  }

  const Placed& forall_;
  const Directive& directive_;
  Unit& unit_;
  const Names& names_;
  const ForallSyntax syntax_;
  const std::optional<device::Request> request_;
  Summary summary_;
  LoopModel model_;
  std::optional<MeshStrategy> mesh_;
  std::optional<Offload> offload_;
  std::optional<HostOnly> host_only_;  // why the device was not given it
  std::string unserved_;               // why an option was not followed
  bool has_given_up_ = false;
};

// Instantiations that need different code each get a branch of an `if constexpr`.
std::optional<Frame> merge(const std::vector<Frame>& frames, std::span<const Placed> instances,
                           const Unit& unit) {
  std::vector<std::size_t> variants;
  for (const Frame& frame : frames) variants.push_back(std::ranges::find(frames, frame) - frames.begin());
  if (std::ranges::count(variants, 0) == std::ssize(variants)) return frames[0];
  const std::optional<std::map<std::size_t, std::string>> tests =
      tell_apart(instances, variants, unit.tokens);
  if (!tests) return std::nullopt;

  std::string open = "{ ";
  for (const auto& [variant, test] : *tests)
    if (variant != 0)
      open += "if constexpr (" + test + ") " + frames[variant].open +
              unit.copy_edits.copy_with_lines(instances[0].items) + frames[variant].close + "\nelse ";
  return Frame{open + frames[0].open, frames[0].close + " }"};
}

}  // namespace

std::vector<clang::SourceLocation> translate_forall(std::span<const Placed> instances, Unit& unit) {
  std::deque<ForallTranslator> translators;
  for (const Placed& instance : instances) translators.emplace_back(instance, unit);
  const auto merged = [&] {
    std::vector<Frame> frames;
    std::ranges::transform(translators, std::back_inserter(frames), &ForallTranslator::frame);
    return merge(frames, instances, unit);
  };
  if (unit.diagnostics.has_errors()) return {};

  std::optional<Frame> frame = merged();
  while (!frame) {
    const std::string reason = "its instantiations need different code, and cannot be told apart";
    bool had_kernel = false;
    for (ForallTranslator& translator : translators) had_kernel |= translator.keep_on_host({reason});
    for (ForallTranslator& translator : translators)
      if (!had_kernel) translator.give_up(reason);
    frame = merged();
  }
  // What is put around the loop later must hold for the generated code too.
  unit.edits.wrap(instances[0].items, frame->open, frame->close, Edits::Depth::innermost);

  std::vector<clang::SourceLocation> matrix_reads;
  for (const ForallTranslator& translator : translators) {
    translator.report();
    if (translator.model().as_written.empty() && translator.model().walk.has_key)
      std::ranges::copy(translator.model().matrix_reads, std::back_inserter(matrix_reads));
  }
  return matrix_reads;
}

}  // namespace quartet::compiler
