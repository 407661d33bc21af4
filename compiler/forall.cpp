#include "compiler/forall.h"

#include <algorithm>
#include <deque>

#include "compiler/emit/explain.h"
#include "compiler/emit/ranks.h"
#include "compiler/frame.h"

namespace quartet::compiler {
namespace {

class ForallTranslator {
 public:
  ForallTranslator(const Placed& forall, Unit& unit)
      : forall_(forall),
        directive_(*forall.directive),
        unit_(unit),
        syntax_(read_forall(forall, unit.tokens)),
        request_(device_request(directive_, unit)),
        summary_(summary_for(request_.has_value())) {
    if (!unit.options.as_written.empty()) {
      give_up(unit.options.as_written);
      return;
    }
    report_obstacles();
    if (!try_device()) plan_for_host();
  }

  bool has_kernel() const { return offload_.has_value(); }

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
  }

  Frame frame() const {
    return write_frame({forall_, source(), model_, mesh_, offload_, pinned_format(), reason()}, unit_);
  }

  void report() const {
    if (offload_)
      unit_.diagnostics.remark(directive_.location, describe(model_) + ". " + describe(*offload_, model_));
    else
      report_host();
  }

 private:
  LoopSource source() const { return {summary_, syntax_, unit_.tokens}; }

  void report_host() const {
    const std::string format = pinned_format();
    unit_.diagnostics.remark(
        directive_.location,
        describe_strategy(model_, format, mesh_ ? describe(*mesh_, summary_, model_) : "") +
            (unserved_.empty() ? "" : ". Left on auto: " + unserved_) +
            (unit_.options.mpi ? describe_on_ranks(model_) : "") +
            (host_only_ ? ". Stays on the host, because " + host_only_->reason : ""));
    if (!directive_.format || !format.empty() || !unit_.options.as_written.empty()) return;
    const std::string why = !model_.as_written.empty() ? model_.as_written
                            : model_.is_sparse         ? model_.no_product
                                                       : "it reads no sparse matrix";
    unit_.diagnostics.error(directive_.format->location,
                            "format(" + directive_.format->text + ") cannot serve this loop, because " + why,
                            "remove the clause, and the loop runs in the best way that it can");
  }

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

  // For the report.
  std::string reason() const {
    std::string text = describe(model_);
    if (model_.as_written.empty() && model_.is_sparse && !model_.product && !model_.block)
      text += "; not packed because " + model_.no_product;
    if (!unserved_.empty()) text += "; left on auto: " + unserved_;
    if (unit_.options.mpi && !model_.as_written.empty()) text += "; runs on every rank";
    if (host_only_) text += "; on the host, because " + host_only_->reason;
    return text;
  }

  const Placed& forall_;
  const Directive& directive_;
  Unit& unit_;
  const ForallSyntax syntax_;
  const std::optional<device::Request> request_;
  Summary summary_;
  LoopModel model_;
  std::optional<MeshStrategy> mesh_;
  std::optional<Offload> offload_;
  std::optional<HostOnly> host_only_;  // why the device was not given it
  std::string unserved_;               // why an option was not followed
};

}  // namespace

void translate_forall(std::span<const Placed> instances, Unit& unit) {
  std::deque<ForallTranslator> translators;
  for (const Placed& instance : instances) translators.emplace_back(instance, unit);
  const auto merged = [&] {
    std::vector<Frame> frames;
    std::ranges::transform(translators, std::back_inserter(frames), &ForallTranslator::frame);
    return merge_frames(frames, instances, unit);
  };
  if (unit.diagnostics.has_errors()) return;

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
  unit.has_kernels |= std::ranges::any_of(translators, &ForallTranslator::has_kernel);
  for (const ForallTranslator& translator : translators) translator.report();
}

}  // namespace quartet::compiler
