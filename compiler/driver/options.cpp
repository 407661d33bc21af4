#include "compiler/driver/options.h"

#include "compiler/driver/failure.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/offloading.h"
#include "compiler/driver/option.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "quartet/distribution.h"
#include "quartet/strategy.h"

namespace quartet::driver {
namespace {

std::string format_names() {
  return "auto, " + llvm::join(std::begin(kFormatNames), std::end(kFormatNames), ", ");
}

void set_format(Settings& settings, Value name) {
  if (name != "auto" && !llvm::is_contained(kFormatNames, name))
    throw Failure("unknown format '" + name + "'; choose one of " + format_names());
  settings.translation.format = name == "auto" ? "" : name;
}

std::string enumeration_names() {
  return "auto, " + llvm::join(std::begin(kEnumerationNames), std::end(kEnumerationNames), ", ");
}

void set_enumeration(Settings& settings, Value name) {
  if (name != "auto" && !llvm::is_contained(kEnumerationNames, name))
    throw Failure("unknown enumeration '" + name + "'; choose one of " + enumeration_names());
  settings.translation.mapping.enumerate.arguments = name == "auto" ? Words{} : Words{name};
}

// Two of a kind, with a comma between them.
Words pair_of(const std::string& pattern, Value text, const std::string& complaint) {
  llvm::SmallVector<llvm::StringRef> groups;
  if (!llvm::Regex("^ *(" + pattern + ") *, *(" + pattern + ") *$").match(text, &groups))
    throw Failure(complaint + ", not '" + text + "'");
  return {groups[1].str(), groups[2].str()};
}

constexpr const char* kPositive = "[1-9][0-9]{0,17}";

void set_distribution(Settings& settings, Value text) {
  settings.translation.mapping.distribute.arguments =
      pair_of(std::string("block|balanced|auto|[*]|cyclic[(]") + kPositive + "[)]", text,
              "--distribute takes two of block, balanced, cyclic(k) with k from 1 up, * and auto");
}

void set_mesh(Settings& settings, Value text) {
  settings.translation.mapping.onto.arguments =
      pair_of(kPositive, text, "--onto takes two numbers from 1 up, as in 2,3");
}

void set_dump(Settings& settings, Value name) {
  const Words stages = {"summary", "model", "decision", "text"};
  const auto stage = llvm::find(stages, name);
  if (stage == stages.end())
    throw Failure("unknown stage '" + name + "'; choose one of " + llvm::join(stages, ", "));
  settings.translation.dump = static_cast<compiler::Stage>(stage - stages.begin() + 1);
}

void set_mpi(Settings& settings, Value /*none*/) {
  if (!has_mpi()) throw Failure("--mpi needs a Quartet that was built with MPI; install it and build again");
  settings.translation.mpi = true;
}

void set_offload(Settings& settings, Value architecture) {
  if (!architecture.empty()) check_architecture(architecture);
  settings.translation.offload = true;
  settings.architecture = architecture;
}

std::vector<Option> options_of(Command command) {
  using enum Command;
  const std::vector translating = {cxx, translate};
  const std::vector all = {cxx, translate, compare, inspect, none};
  std::vector<Option> options = {
      {"-o",
       {translate},
       "OUT",
       "write to OUT, not to the standard output",
       [](Settings& settings, Value path) { settings.output = path; }},
      {"-p",
       {translate},
       "BUILD_DIR",
       "take FILE's flags from BUILD_DIR/compile_commands.json",
       [](Settings& settings, Value path) { settings.build_folder = path; }},
      {"--explain", translating, "", "say for each loop what was recognised, what was chosen and why",
       [](Settings& settings, Value) { settings.translation.explain = true; }},
      {"--dump", translating, "STAGE", "print each loop's summary, model, decision or text", set_dump},
      {"--format", translating, "F", "the format of loops with no format clause: " + format_names(),
       set_format},
      {"--enumerate", translating, "E", "likewise their enumeration: " + enumeration_names(),
       set_enumeration},
      {"--distribute", translating, "R,C", "likewise their distribution, as in 'cyclic(3),block'",
       set_distribution},
      {"--onto", translating, "P1,P2", "likewise their mesh of processors", set_mesh},
      {"--no-grouping", translating, "", "group no indirections in enumerations",
       [](Settings& settings, Value) { settings.translation.groups_indirections = false; }},
      {"--no-interchange", translating, "", "interchange no loops in enumerations",
       [](Settings& settings, Value) { settings.translation.interchanges_loops = false; }},
      {"--cxx",
       {cxx, translate, compare},
       "COMPILER",
       "the back-end compiler (default: $QUARTET_CXX, else c++)",
       [](Settings& settings, Value compiler) { settings.cxx = compiler; }},
      {"--mpi", translating, "", "make a program for mpirun, whose foralls are split over the ranks",
       set_mpi},
      {"--offload", translating, "[=ARCH]",
       "run loops on a device: sm_90 and the like, or x86-64 (default: the GPU present)", set_offload},
      {"--static-runtime",
       {cxx},
       "",
       "link a copy of the runtime, so that libquartet.so is not needed",
       [](Settings& settings, Value) { settings.has_static_runtime = true; }},
      {"--json",
       {inspect},
       "",
       "print one JSON object",
       [](Settings& settings, Value) { settings.json = true; }},
      {"--all-trees",
       {inspect},
       "",
       "measure the HICAMP formats at every degree, however large the matrix",
       [](Settings& settings, Value) { settings.all_trees = true; }},
      {"--svg",
       {inspect},
       "FILE",
       "write a spy plot to FILE",
       [](Settings& settings, Value path) { settings.picture = path; }},
      {"--distribute",
       {inspect},
       "R,C",
       "colour it by owner under this distribution, as in 'cyclic(3),block'",
       set_distribution},
      {"--onto", {inspect}, "P1,P2", "on this mesh (default: a processor for each thread)", set_mesh},
      {"--help", all, "", "print this help", [](Settings& settings, Value) { settings.help = true; }},
      {"--version", all, "", "print the version", [](Settings& settings, Value) { settings.version = true; }},
  };
  const std::vector<Option> comparing = comparison_options();
  options.insert(options.begin(), comparing.begin(), comparing.end());
  std::erase_if(options, [&](const Option& option) { return !llvm::is_contained(option.commands, command); });
  return options;
}

// Linker options such as `-Xlinker --version` are not ours.
bool forwards_next_word(llvm::StringRef word) { return word.starts_with("-X"); }

}  // namespace

Words take_options(Command command, const Words& words, Settings& settings) {
  const std::vector<Option> options = options_of(command);
  Words others;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const auto [name, attached] = llvm::StringRef(words[at]).split('=');
    const auto option = std::ranges::find(options, name.str(), &Option::name);
    if (option == options.end() || (at > 0 && forwards_next_word(words[at - 1]))) {
      others.push_back(words[at]);
      continue;
    }
    const bool has_equals = name.size() < words[at].size();
    const bool needs_value = option->has_optional_value() ? has_equals : !option->value_name.empty();
    if (has_equals && !needs_value) throw Failure("option '" + option->name + "' takes no value");
    const std::string value =
        needs_value && !has_equals && at + 1 < words.size() ? words[++at] : attached.str();
    if (needs_value && value.empty()) throw Failure("option '" + option->name + "' needs a value");
    option->apply(settings, value);
  }
  if (settings.translation.mpi && settings.translation.offload)
    throw Failure("--mpi and --offload cannot be combined: ranks run their loops on the host");
  return others;
}

std::string describe_options(Command command) {
  constexpr std::size_t kHelpColumn = 22;
  std::string text = "Options:\n";
  for (const Option& option : options_of(command)) {
    std::string usage = "  " + option.name;
    if (!option.value_name.empty() && !option.has_optional_value())
      usage += option.name.starts_with("--") ? "=" : " ";
    usage += option.value_name;
    usage.resize(std::max(kHelpColumn, usage.size() + 2), ' ');
    text += usage + option.help + "\n";
  }
  return text;
}

}  // namespace quartet::driver
