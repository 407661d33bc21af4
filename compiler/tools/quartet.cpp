// quartet: the subcommands.
#include <algorithm>

#include "compiler/annotate/annotate.h"
#include "compiler/compare/compare.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/options.h"
#include "compiler/tools/subcommands.h"

namespace quartet::tools {
namespace {

using namespace driver;

struct Subcommand {
  std::string synopsis() const {
    return "quartet " + name + " [options] " + operand + (takes_compiler_flags ? " [-- COMPILER_FLAGS]" : "");
  }

  std::string name;
  std::string operand;  // it may be repeated if it has dots, and left out if it ends in a bracket
  bool takes_compiler_flags;
  OptionSet (*options)();
  int (*run)(const CommandLine& line, const Words& compiler_flags);
  std::string summary;
};

const Subcommand kSubcommands[] = {
    {"annotate", "[FILE...]", true, annotate::annotate_options, annotate::annotate,
     "List the loops that would gain from a forall, and the near misses. --fix inserts the directives."},
    {"translate", "FILE", true, translate_options, translate,
     "Write FILE as plain C++, with its directives and those of its headers translated."},
    {"compare", "[PROGRAM.cpp...] MATRIX...", true, compare::compare_options, compare::compare,
     "Run the variants of a program (default: y = A x) on each matrix, check them, and rank them."},
    {"inspect", "MATRIX", false, inspect_options, inspect,
     "Describe a matrix file, or a generated matrix such as stencil27:100, and its size in each format."},
};

int print_overview() {
  std::string text = "USAGE:\n";
  for (const Subcommand& subcommand : kSubcommands)
    text += "  " + subcommand.synopsis() + "\n      " + subcommand.summary + "\n";
  write_file("-", text +
                      "  quartet --version\n\nEach has its own --help. To build a program, use quartet-c++ "
                      "or quartet-cc.\n");
  return 0;
}

int print_version() {
  write_file("-", "quartet " + version() + "\n");
  return 0;
}

int run_subcommand(const Subcommand& subcommand, const Words& words) {
  const auto dashes = std::ranges::find(words, "--");
  const Words after_dashes(dashes == words.end() ? dashes : dashes + 1, words.end());
  CommandLine line = subcommand.options().parse({words.begin(), dashes});
  if (line.wants_help) subcommand.options().print_help(subcommand.synopsis(), subcommand.summary);
  if (line.wants_help || line.wants_version) return line.wants_version ? print_version() : 0;

  const std::string usage = "; usage: " + subcommand.synopsis();
  for (const std::string& word : line.others)
    if (word.starts_with('-')) throw Failure("unknown option '" + word + "'" + usage);
  if (!subcommand.takes_compiler_flags) line.others += after_dashes;
  const bool takes_many = subcommand.operand.find("...") != std::string::npos;
  if ((line.others.empty() && !subcommand.operand.ends_with(']')) || (line.others.size() > 1 && !takes_many))
    throw Failure((takes_many ? "expected " : "expected one ") + subcommand.operand + usage);
  return subcommand.run(line, after_dashes);
}

int quartet(const Words& words) {
  if (words.empty()) throw Failure("no command given; see 'quartet --help'");
  for (const Subcommand& subcommand : kSubcommands)
    if (words.front() == subcommand.name) return run_subcommand(subcommand, {words.begin() + 1, words.end()});
  if (words.front() == "--help") return print_overview();
  if (words.front() == "--version") return print_version();
  throw Failure("unknown command '" + words.front() + "'; see 'quartet --help'");
}

}  // namespace
}  // namespace quartet::tools

int main(int argc, char** argv) {
  return quartet::driver::run_command("quartet", argc, argv, quartet::tools::quartet);
}
