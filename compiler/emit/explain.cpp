#include "compiler/emit/explain.h"

#include "clang/Basic/SourceManager.h"
#include "compiler/source/writer.h"
#include "compiler/summary/access_path.h"
#include "llvm/ADT/StringExtras.h"

namespace quartet::compiler {
namespace {

std::string arrays_where(const LoopDescription& model, const std::function<bool(const Array&)>& wanted) {
  std::vector<std::string> names;
  for (const Array& array : model.arrays)
    if (wanted(array)) add_once(names, quoted(array.named_by));
  return join(names);
}

std::string because(const std::string& lead, const Refusal& why) {
  return why ? lead + "because " + why.reason : "";
}

std::string cannot_serve(const std::string& what, const Refusal& why) {
  return because(what + " cannot serve this loop, ", why);
}

std::string on_mesh(const MeshStrategy& strategy, const Summary& summary, const LoopDescription& model) {
  static constexpr const char* kRows[] = {
      "by course and offset, with g2l for each", "by course and offset, with g2l for each course",
      "from the dense table", "in full, as their stride is 1",
      "in full if their stride turns out to be 1, else from the dense table"};
  static constexpr const char* kEntries[] = {"as written, as each row has one owner",
                                             "from the Vector Quartet", "from the sparse table",
                                             "from the local CRS, which holds just those that are read"};
  const Mapping& mapping = strategy.mapping;
  std::string text = std::string("Runs as ") + (strategy.is_column_compressed ? "BCS(" : "BRS(") +
                     (mapping.distribute.is_given() ? join(mapping.distribute.arguments) : "auto, auto") +
                     ") on " +
                     (mapping.onto.is_given() ? "a " + join(mapping.onto.arguments, " x ") + " mesh"
                                              : "one processor for each thread") +
                     ": rows " + kRows[static_cast<int>(strategy.rows)] + "; entries " +
                     kEntries[static_cast<int>(strategy.entries)];
  if (strategy.splits_entries)
    text += model.product ? "; partial results are combined across each mesh row"
            : strategy.needs_no_turns
                ? (model.scatters.empty() ? "; each processor runs the body on its own block"
                                          : "; processors scatter into private buffers")
                : "; the processors of a mesh row take turns";
  if (strategy.runs_on_data()) text += "; the statements read the local Data";
  if (strategy.groups_indirections) text += "; indirections are grouped";
  if (strategy.interchange != MeshStrategy::Interchange::none)
    text += "; the loop over '" + summary.loops[strategy.dense_loop].counter_name +
            "' is interchanged with the " +
            (strategy.interchange == MeshStrategy::Interchange::outside_rows ? "rows" : "entries");
  return text;
}

std::string on_device(const Offload& offload, const LoopDescription& model, const std::string& format) {
  std::string text = offload.request == device::Request::hold
                         ? "In a hold that prefers the device it runs there"
                         : "Runs on the device";
  if (is_coloured(model)) return text + ", by colours of rows that update no common element";
  const bool packs = !format.empty() && keeps_copy(format);
  if (!model.product || model.is_ordered ||
      (!format.empty() && !packs && offload.inputs.runs_in_place && !model.product->target))
    return text + ", a row to each lane";
  if (packs) return text + ", from a copy in " + format;
  if (model.product->target) return text + ", from slices of the transposed matrix";
  return text + (offload.inputs.runs_in_place ? ", from slices once they pay" : ", from slices");
}

std::string on_threads(const LoopDescription& model, const std::string& format) {
  if (model.is_ordered)
    return model.inspector.has_key ? "Runs by dependence levels where that pays, and otherwise in order"
                                   : "Runs in order unless its rows turn out to be independent";
  if (model.product && !format.empty()) return "Runs on threads as " + format + ", as asked";
  if (model.product) return "Runs on threads in place, and from a packed copy once enough runs will repay it";
  if (model.dense_product)
    return "Runs on threads in place, by a kernel that keeps a row of the result in registers";
  return "Runs on threads" + because(" in place; not packed, ", model.no_product);
}

std::string on_ranks(const LoopDescription& model) {
  if (model.as_written || model.no_split) return "Runs on every rank" + because(", ", model.no_split);
  std::string text = model.is_ordered ? "Is split over the ranks, as a pipeline if one reads another's rows"
                                      : "Is split over the ranks";
  if (model.has_unlisted_reads)
    text += ", with every vector whole, as not all that it reads can be known before it runs";
  return text;
}

std::string dependence_test(const LoopDescription& model) {
  const std::string written =
      arrays_where(model, [](const Array& array) { return array.use != quartet::Use::read; });
  const std::string read = arrays_where(
      model, [](const Array& array) { return array.use == quartet::Use::read && !array.is_unaliased; });
  return read.empty() ? "" : "Each run tests " + written + " for overlap with " + read;
}

// In the manual's words.
std::string outcome(const LoopDecision& decision) {
  const LoopDescription& model = decision.model;
  if (model.as_written) return "runs as written";
  if (decision.offload) return "on the device";
  if (decision.mesh) return "on a mesh";
  if (model.is_ordered) return model.inspector.has_key ? "by levels" : "in order";
  if (model.product && (decision.format.empty() || keeps_copy(decision.format))) return "packed";
  return model.has_lanes || model.features ? "threaded and vectorised" : "threaded";
}

// The outcome and what was recognised, and then the details. Lines break between clauses.
std::vector<std::string> remark_on(const LoopDecision& decision) {
  const LoopDescription& model = decision.model;
  constexpr std::size_t kMostColumns = 100;
  std::vector<std::string> lines;
  const auto add = [&](const std::string& text) {
    const std::size_t first = lines.size();
    for (const llvm::StringRef clause : llvm::split(text, "; ")) {
      if (lines.size() > first && lines.back().size() + clause.size() + 2 <= kMostColumns)
        lines.back() += "; " + clause.str();
      else if (!clause.empty())
        lines.push_back(clause.str());
    }
  };
  add(outcome(decision) + ": " + describe(model));
  if (!model.as_written) add(describe_strategy(decision));
  if (!model.as_written && !decision.offload) add(dependence_test(model));
  add(cannot_serve("Left on auto: --" + decision.option.name, decision.option.why));
  if (decision.forall->unit.options.mpi) add(on_ranks(model));
  add(because("Stays on the host, ", decision.no_device));
  return lines;
}

// Rows that are listed, masked or a step apart are often of one colour, and then do not race.
void warn_of_race(const LoopDecision& decision, Diagnostics& diagnostics) {
  const LoopDescription& model = decision.model;
  if (!decision.forall->syntax.openmp.has_threads || !model.is_ordered || model.as_written) return;
  const Term step = decision.forall->summary.loops[model.row_loop].step;
  const std::string raced = arrays_where(model, [&](const Array& written) {
    return written.use == quartet::Use::write && written.is_in_every_row &&
           llvm::any_of(model.arrays, [&](const Array& read) {
             return read.kind != quartet::Access::Kind::strided &&
                    AccessPath(read.named_by).overlaps(AccessPath(written.named_by));
           });
  });
  if (raced.empty() || !(step->is(1) || step->is(-1))) return;
  diagnostics.warning(
      decision.forall->directive.location,
      {"this OpenMP loop races if a row reads an element of " + raced + " that another writes",
       "the forall may then run the rows in their order, which can be slower",
       "remove the forall to keep the race, or the OpenMP directive to keep the order"});
}

void give_errors(const LoopDecision& decision, Diagnostics& diagnostics) {
  const Directive& directive = decision.forall->directive;
  const std::vector<Obstacle> obstacles = decision.obstacles();
  for (const Obstacle& obstacle : obstacles) {
    const std::string text = "this forall cannot be analysed: " + obstacle.reason;
    if (obstacle.kind == Obstacle::Kind::unseen_call)
      diagnostics.error(
          obstacle.where, text,
          "move it out of the loop or make its effects visible; or add 'independent' here if it "
          "neither throws nor carries a dependence between rows",
          directive.location);
    else
      diagnostics.error(obstacle.where, text,
                        obstacle.kind == Obstacle::Kind::may_throw
                            ? "set a flag in the loop, and throw after it"
                            : "set a flag in the loop and act on it afterwards, or remove the forall");
  }
  if (const Refusal& why = decision.no_device; why && directive.target == Target::device)
    diagnostics.error(why.where.isValid() ? why.where : directive.location,
                      cannot_serve("'target(device)'", why),
                      "remove the clause, and the loop runs on the host", directive.location);
  if (directive.mapping.enumerate.is_given() && directive.packs())
    diagnostics.error(directive.mapping.enumerate.location,
                      "'enumerate' implies format(csr), not format(" + directive.format->text + ")",
                      "remove one of the two clauses");
  const char* const remedy = "remove the clause, and the loop runs in the best way that it can";
  if (const auto& [name, why] = decision.clause; why)
    diagnostics.error(why.where, cannot_serve("'" + name + "'", why), remedy);
  else if (directive.format && decision.no_format && obstacles.empty())
    diagnostics.error(directive.format->location,
                      cannot_serve("format(" + directive.format->text + ")", decision.no_format), remedy);
}

void explain(const Fusion& fusion, const Tokens& tokens, Diagnostics& diagnostics) {
  const auto line = [&](clang::SourceLocation location) {
    return "line " + std::to_string(tokens.sources().getPresumedLineNumber(location));
  };
  for (const auto& [location, previous, why] : fusion.unfused) {
    const clang::SourceLocation culprit = why.where.getBegin();
    const std::string lead = culprit.isInvalid()   ? ""
                             : culprit == previous ? "of that loop: "
                                                   : "of " + line(culprit) + ": ";
    diagnostics.remark(location,
                       {"not fused with the loop at " + line(previous) + ", because " + lead + why.reason});
  }
  for (const auto& [items, follower] : fusion.postponed)
    diagnostics.remark(tokens.start_of(items), {"fused with the loop at " + line(follower) +
                                                ", if they have as many rows and pass the dependence test"});
}

void explain(const Regions& regions, const Tokens& tokens, Diagnostics& diagnostics) {
  std::multimap<ItemRange, std::string> remarks;
  for (const ItemRange loop : regions.loops)
    remarks.emplace(loop, "vectors stay where the foralls leave them during this loop");
  for (const auto& [fetch, instances] : regions.fetches) {
    std::vector<std::string> names;
    for (const HostNeeds& needs : instances)
      for (const Extent& extent : llvm::concat<const Extent>(needs.read, needs.written, needs.freed))
        add_once(names, extent.is_anywhere() ? "" : quoted(extent.owner ? extent.owner : extent.begin));
    remarks.emplace(fetch.items, "brings to the host: " + (has(names, "") ? "every vector" : join(names)));
  }
  for (const auto& [items, text] : remarks) diagnostics.remark(tokens.start_of(items), {text});
}

}  // namespace

void explain(const Unit& unit, const Decision& decision, Diagnostics& diagnostics) {
  for (const auto& [directive, instances] : decision.foralls) {
    for (const LoopDecision& each : instances) give_errors(each, diagnostics);
    if (diagnostics.has_errors()) continue;
    for (const LoopDecision& each : instances) {
      diagnostics.remark(directive->location, remark_on(each));
      warn_of_race(each, diagnostics);
    }
  }
  if (diagnostics.has_errors()) return;
  explain(decision.fusion, unit.tokens, diagnostics);
  explain(decision.regions, unit.tokens, diagnostics);
}

std::string noun(Combine combine) {
  static constexpr const char* kNouns[] = {"sum",         "product",         "minimum",       "maximum",
                                           "minimum",     "maximum",         "minimum",       "maximum",
                                           "bitwise and", "bitwise or",      "bitwise xor",   "and",
                                           "or",          "compensated sum", "rounding error"};
  return kNouns[static_cast<int>(combine)];
}

std::string noun(const Product& product) {
  if (product.general) return "general product";
  static constexpr const char* kSemirings[] = {"plus-times", "min-plus", "max-times"};
  const std::string semiring =
      product.combine == Combine::logical_or ? "or-and" : kSemirings[static_cast<int>(product.semiring)];
  return semiring + (product.target ? " transposed product" : " product");
}

std::string describe(const LoopDescription& model) {
  if (model.as_written) return model.as_written.reason;
  std::vector<std::string> parts{model.is_ordered  ? "ordered sweep"
                                 : model.is_sparse ? "sparse rows"
                                                   : "dense vector loop"};
  const auto is_matrix = [](const Array& array) {
    return array.role == Role::pattern || array.role == Role::values;
  };
  if (model.has_general_product())
    parts.push_back("general product of the matrix in " + arrays_where(model, is_matrix) +
                    ", by its own terms");
  else if (const std::optional<Product>& product = model.product)
    parts.push_back(noun(*product) + " of the matrix in " + arrays_where(model, is_matrix) + " with " +
                    (product->source_pointer ? quoted(product->source_pointer)
                                             : "a vector computed once for each column"));
  if (model.dense_product)
    parts.push_back("product of the matrix with the dense block " + quoted(model.dense_product->source.base));
  for (const Scatter& scatter : model.scatters)
    parts.push_back(noun(scatter.combine) + " scattered into " + quoted(scatter.base));
  for (const Reduction& reduction : model.reductions)
    parts.push_back(noun(reduction.combine) + " in " + quoted(reduction.address));
  for (const Private& variable : model.privates)
    parts.push_back("'" + variable.variable->name +
                    (variable.is_kept ? "' keeps its last value" : "' is private"));
  return join(parts, "; ");
}

std::string describe_strategy(const LoopDecision& decision) {
  const std::string& format = decision.format;
  if (decision.offload) return on_device(*decision.offload, decision.model, format);
  if (!decision.mesh) return on_threads(decision.model, format);
  return on_mesh(*decision.mesh, decision.forall->summary, decision.model) +
         (format.empty() || !keeps_copy(format) ? "" : "; each local block is packed as " + format);
}

std::string reason_for_report(const LoopDecision& decision) {
  const LoopDescription& model = decision.model;
  std::string text = describe(model);
  if (!model.as_written && !model.dense_product) text += because("; not packed ", model.no_product);
  text += cannot_serve("; left on auto: --" + decision.option.name, decision.option.why);
  if (decision.forall->unit.options.mpi && model.as_written) text += "; runs on every rank";
  return text + because("; on the host, ", decision.no_device);
}

}  // namespace quartet::compiler
