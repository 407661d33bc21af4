#include "compiler/emit/emitter.h"

#include "compiler/emit/frame.h"
#include "compiler/emit/loop_writer.h"

namespace quartet::compiler {
namespace {

constexpr const char* kMark = "/* Quartet */ ";

std::string print(const Extent& extent) {
  if (extent.is_anywhere()) return kAnywhere;
  const Printer printer;
  const std::string text =
      extent.owner ? printer.extent(extent.owner)
                   : call("quartet::Extent", {printer.pointer(extent.begin), printer.pointer(extent.end)});
  return extent.condition ? printer.value(extent.condition) + " ? " + text + " : quartet::Extent()" : text;
}

std::vector<std::string> print(const std::vector<Extent>& extents) {
  std::vector<std::string> texts;
  for (const Extent& extent : extents) add_once(texts, print(extent));
  return has(texts, kAnywhere) ? std::vector<std::string>{kAnywhere} : texts;
}

std::string calls_of(const std::string& method, const std::vector<std::string>& extents) {
  std::string text;
  for (const std::string& extent : extents) text += call("." + method, {extent});
  return text;
}

// The extents of one fetch, as expressions that serve every instantiation.
struct FetchedExtents {
  std::vector<std::string> read, written, freed;
  bool operator==(const FetchedExtents&) const = default;
};

FetchedExtents print_extents(const std::vector<HostNeeds>& instances) {
  std::vector<FetchedExtents> all;
  for (const HostNeeds& needs : instances)
    all.push_back({print(needs.read), print(needs.written), print(needs.freed)});
  if (std::ranges::count(all, all[0]) == std::ssize(all)) return all[0];
  return {{}, {kAnywhere}, {kAnywhere}};
}

}  // namespace

// A directive becomes a comment, except that `changed` becomes its call.
Emitter::Emitter(const Unit& unit)
    : tokens_(unit.tokens), names_(tokens_, unit.options.pins_lines), common_(tokens_) {
  for (const Directive& directive : unit.directives) {
    std::string text = tokens_.is_pragma_line(directive.item) ? "// " + tokens_.spelling(directive.item) : "";
    if (directive.kind == Directive::Kind::changed) text = call("quartet::changed", directive.arrays) + ";";
    common_.replace({directive.item, directive.item + 1}, text);
  }
}

bool Emitter::can_share_text(const LoopDecisions& instances) const {
  return write_frame(instances, names_, common_).has_value();
}

// Of the wraps of one statement, the earlier is the outer.
FileEdits Emitter::write(const Decision& decision) const {
  Edits edits = common_;
  int count = 0;
  for (const auto& [items, follower] : decision.fusion.postponed) {
    Writer out = names_.writer_at(items.first);
    out.line("const quartet::Postponed " + names_("postponed_" + std::to_string(++count)) +
             "([&] {  // Quartet: waits for the next forall, to share its pass");
    edits.wrap(items, out.text(), " });");
  }
  for (const auto& [directive, instances] : decision.holds) write_hold(edits, instances);
  for (const ItemRange loop : decision.regions.loops) {
    Writer out = names_.writer_at(loop.first);
    out.open("{  // Quartet: every use of a vector in this loop is visible");
    out.line("const quartet::Resident " + names_.at("region", tokens_.start_of(loop)) + ";");
    edits.wrap(loop, out.text(), " }");
  }
  for (const auto& [fetch, instances] : decision.regions.fetches) write_fetch(edits, fetch, instances);
  for (const auto& [directive, instances] : decision.foralls) {
    const WorkingOn here(tokens_.sources(), directive->location);
    const std::optional<Frame> frame = write_frame(instances, names_, common_);
    invariant(frame.has_value(), "one text serves all instantiations");
    edits.wrap(instances[0].forall->placed.items, frame->open, frame->close);
  }
  write_offered_loops(edits, decision);
  for (const auto& [start, is_inline] : decision.inlined)
    edits.wrap({start, start + 1},
               std::string(kMark) + "__attribute__((always_inline)) " + (is_inline ? "" : "inline "), "");
  return edits.in_place();
}

// Many foralls may share one. One inside a forall is edited in the copy of its body.
void Emitter::write_offered_loops(Edits& edits, const Decision& decision) const {
  std::set<OfferedLoop> loops;
  for (const auto& [directive, instances] : decision.foralls)
    for (const LoopDecision& each : instances) {
      if (each.model.as_written || !each.model.product || !each.model.product->is_offered) continue;
      const OfferedLoop loop = offered_loop(each, names_);
      if (!each.forall->syntax.body.contains(loop.items.first) && loops.insert(loop).second)
        edits.wrap(loop.items, loop.open, loop.close);
    }
}

void Emitter::write_hold(Edits& edits, const std::vector<HoldDecision>& instances) const {
  const Directive& hold = *instances[0].hold->directive;
  std::set<std::string> runs;
  for (const HoldDecision& each : instances) runs.insert(each.runs ? Printer().value(each.runs) : "0");
  std::vector<std::string> site{names_.place(hold.location),
                                format_argument(hold.format ? hold.format->text : ""),
                                runs.size() == 1 ? *runs.begin() : "0"};
  if (hold.mapping.is_given() || hold.target != Target::automatic)
    site.push_back(hold.mapping.is_given() ? distribution_expression(hold.mapping) : "{}");
  if (hold.target != Target::automatic)
    site.emplace_back(hold.target == Target::device ? "quartet::Target::device" : "quartet::Target::host");
  std::vector<std::string> arguments = hold.arrays;
  arguments.insert(arguments.begin(), "quartet::HoldSite{" + join(site) + "}");
  edits.wrap(instances[0].hold->items,
             "{ const quartet::Hold " + call(names_.at("hold", hold.location), arguments) + "; ", " }");
}

void Emitter::write_fetch(Edits& edits, const Fetch& fetch, const std::vector<HostNeeds>& instances) const {
  const auto [read, written, freed] = print_extents(instances);
  const std::string name = names_("on_host_" + std::to_string(fetch.items.first));
  const std::string calls = calls_of("reads", read) + calls_of("writes", written);
  const std::string begin =
      kMark + ("quartet::OnHost " + name + "; ") + (calls.empty() ? "" : name + calls + "; ");
  if (fetch.kind == Fetch::Kind::statement) {
    edits.wrap(fetch.items, "{ " + begin, " }");
  } else if (fetch.kind == Fetch::Kind::expression) {
    edits.wrap(fetch.items, std::string("(") + kMark + "static_cast<void>(quartet::OnHost()" + calls + "), ",
               ")");
  } else {
    // The guard is older than the variables, so it outlives their destructors.
    const std::string again =
        " const quartet::AtExit " + name + "_again([&] { " + name + calls_of("writes", freed) + "; });";
    edits.wrap(fetch.items, begin, " " + (kMark + name) + ".release();" + (freed.empty() ? "" : again));
  }
}

}  // namespace quartet::compiler
