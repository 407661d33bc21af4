#include "compiler/annotate/annotate.h"

#include "compiler/annotate/choice.h"
#include "compiler/annotate/insertion.h"
#include "compiler/annotate/project.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/option_table.h"
#include "compiler/pictures/text.h"

namespace quartet::annotate {
namespace {

using namespace driver;

std::string line_at(const Place& place, const std::string& text) {
  return shown(place.file) + ":" + std::to_string(place.line) + ":" + std::to_string(place.column) + ": " +
         text + "\n";
}

std::string list_loops(const Findings& findings, const Choice& choice) {
  std::string text;
  for (const auto& [place, loop] : findings.loops) {
    if (choice.foralls.contains(place)) text += line_at(place, loop.text);
    if (!choice.near_misses.contains(place)) continue;
    text += line_at(place, "near miss: " + loop.text);
    if (!loop.note.empty()) text += line_at(loop.note_at, "note: " + loop.note);
  }
  return text;
}

std::string sum_up(const Findings& findings, const Choice& choice, bool is_fixed) {
  using pictures::counted;
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(findings.loops, verdict, [](const auto& each) { return each.second.verdict; });
  };
  std::string text =
      counted(choice.foralls.size(), "loop") + (is_fixed ? " got" : " would gain from") + " a forall";
  if (const auto had = count(Verdict::has_directive)) text += ", " + std::to_string(had) + " had one";
  text += ", " + std::to_string(choice.near_misses.size()) + " narrowly missed.";
  if (!is_fixed && !choice.foralls.empty()) text += " --fix inserts the directives.";
  if (!findings.left_out.empty())
    text += "\nLeft out: the loops of " + counted(findings.left_out.size(), "header") +
            " outside this folder, such as " + shown(*findings.left_out.begin()) +
            ". Name one to have it read.";
  return text + "\n";
}

// No file is written until all are known to take it.
void insert_foralls(const Findings& findings, const Choice& choice) {
  std::map<std::string, std::vector<unsigned>> offsets;
  for (const Place& place : choice.foralls) offsets[place.file].push_back(place.offset);
  for (const auto& [file, loops] : offsets) {
    if (read_file(file) != findings.texts.at(file))
      throw Failure("'" + shown(file) + "' changed while it was read");
    require_writable(file);
  }
  for (const auto& [file, loops] : offsets)
    write_atomically(file, with_foralls(findings.texts.at(file), loops));
}

}  // namespace

OptionSet annotate_options() { return {kOptionTable}; }

int annotate(const CommandLine& line, const Words& compiler_flags) {
  if (line.others.empty() && !line.has(OPT_p)) throw Failure("expected FILE... or -p BUILD_DIR");
  Project project{line.others,
                  {},
                  expand_response_files(compiler_flags),
                  HostCompiler(line.last(OPT_cxx)),
                  HostCompiler(line.last(OPT_cc), Language::c)};
  if (line.has(OPT_p)) project.build.emplace(line.last(OPT_p));
  const Findings findings = survey_project(project);
  const Choice choice = choose(findings.loops);
  if (line.has(OPT_fix)) insert_foralls(findings, choice);
  write_file("-", list_loops(findings, choice) + sum_up(findings, choice, line.has(OPT_fix)));
  return 0;
}

}  // namespace quartet::annotate
