#include "compiler/driver/options.h"

#include <span>

#include "compiler/driver/failure.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/offloading.h"
#include "compiler/driver/option_table.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "quartet/distribution.h"
#include "quartet/strategy.h"

namespace quartet::driver {
namespace {

// In the order of compiler::Stage, after `none`.
const Words kStages = {"summary", "model", "decision", "text"};
const std::string kPositive = "[1-9][0-9]{0,17}";

Words with_auto(std::span<const char* const> names) {
  return Words{"auto"} + Words(names.begin(), names.end());
}

long index_among(const Words& names, const std::string& name, const std::string& kind) {
  if (const auto found = llvm::find(names, name); found != names.end()) return found - names.begin();
  throw Failure("unknown " + kind + " '" + name + "'; choose one of " + llvm::join(names, ", "));
}

// Two of a kind, with a comma between them.
Words pair_of(const std::string& pattern, const std::string& text, const std::string& complaint) {
  llvm::SmallVector<llvm::StringRef> groups;
  if (!llvm::Regex("^ *(" + pattern + ") *, *(" + pattern + ") *$").match(text, &groups))
    throw Failure(complaint + ", not '" + text + "'");
  return {groups[1].str(), groups[2].str()};
}

OptionSet options_with(unsigned own) {
  return {kOptionTable, DefaultVis | own, list_strategies() + "STAGE: " + llvm::join(kStages, ", ") + "\n"};
}

}  // namespace

Settings::Settings(const CommandLine& line)
    : cxx(line.last(OPT_cxx)),
      cc(line.last(OPT_cc)),
      build_folder(line.last(OPT_p)),
      has_static_runtime(line.has(OPT_static_runtime)) {
  std::string enumeration;
  for (const auto& [id, name, value] : line.options) {
    if (id == OPT_stage)
      translation.dump = static_cast<compiler::Stage>(1 + index_among(kStages, value, "stage"));
    if (id == OPT_format) translation.format = parse_format(value);
    if (id == OPT_enumerate) enumeration = parse_enumeration(value);
    if (id == OPT_distribute) translation.mapping.distribute.arguments = parse_distribution(value);
    if (id == OPT_onto) translation.mapping.onto.arguments = parse_mesh(value);
    if (id == OPT_offload) architecture.clear();
    if (id == OPT_offload_to) architecture = checked_architecture(value);
    if (id == OPT_o) output = value;
    if (id == OPT_launcher) launcher.push_back(value);
  }
  if (!enumeration.empty()) translation.mapping.enumerate.arguments = {enumeration};
  translation.explain = line.has(OPT_explain);
  translation.groups_indirections = !line.has(OPT_no_grouping);
  translation.interchanges_loops = !line.has(OPT_no_interchange);
  translation.mpi = line.has(OPT_mpi);
  translation.offload = line.has(OPT_offload) || line.has(OPT_offload_to);
  if (translation.mpi && !has_mpi())
    throw Failure("--mpi needs a Quartet that was built with MPI; install it and build again");
}

OptionSet compiler_options() { return options_with(CompilerOnly); }

OptionSet translate_options() { return options_with(TranslateOnly); }

std::string parse_format(const std::string& name) {
  return index_among(with_auto(kFormatNames), name, "format") == 0 ? "" : name;
}

std::string parse_enumeration(const std::string& name) {
  return index_among(with_auto(kEnumerationNames), name, "enumeration") == 0 ? "" : name;
}

Words parse_distribution(const std::string& text) {
  return pair_of("block|balanced|auto|[*]|cyclic[(]" + kPositive + "[)]", text,
                 "--distribute takes two of block, balanced, cyclic(k) with k from 1 up, * and auto");
}

Words parse_mesh(const std::string& text) {
  return pair_of(kPositive, text, "--onto takes two numbers from 1 up, as in 2,3");
}

std::string list_strategies() {
  return "\nF: " + llvm::join(with_auto(kFormatNames), ", ") +
         "\nE: " + llvm::join(with_auto(kEnumerationNames), ", ") + "\n";
}

}  // namespace quartet::driver
