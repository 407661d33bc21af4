// quartet: the subcommands.
#include <algorithm>

#include "compiler/compare/compare.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/options.h"
#include "compiler/tools/command.h"
#include "compiler/tools/inspect.h"
#include "compiler/tools/translate.h"

namespace quartet::tools {
namespace {

using namespace driver;

struct Subcommand {
  std::string name;
  Command command;
  std::string operand;
  bool takes_many_operands;
  bool takes_compiler_flags;
  std::string summary;
  int (*run)(const Settings& settings, const Words& operands, const Words& compiler_flags);
};

std::vector<Subcommand> subcommands() {
  return {
      {"translate", Command::translate, "FILE", false, true,
       "Write FILE as plain C++, with its directives and those of its headers translated.",
       [](const Settings& settings, const Words& files, const Words& flags) {
         translate(settings, files.front(), flags);
         return 0;
       }},
      {"compare", Command::compare, "[PROGRAM.cpp...] MATRIX...", true, true,
       "Run the variants of a program (default: y = A x) on each matrix, check them, and rank them.",
       compare::compare},
      {"inspect", Command::inspect, "MATRIX", false, false,
       "Describe a matrix file, or a generated matrix such as stencil27:100, and its size in each format.",
       [](const Settings& settings, const Words& matrices, const Words&) {
         return inspect(settings, matrices.front());
       }},
  };
}

std::string synopsis(const Subcommand& subcommand) {
  return "quartet " + subcommand.name + " [options] " + subcommand.operand +
         (subcommand.takes_compiler_flags ? " [-- COMPILER_FLAGS]" : "");
}

std::string overview() {
  std::string text = "Usage:\n";
  for (const Subcommand& subcommand : subcommands())
    text += "  " + synopsis(subcommand) + "\n      " + subcommand.summary + "\n";
  return text + "\nEach has its own --help. To build a program, use quartet-c++.\n\n";
}

// Answers --help or --version, and says whether it did.
bool answered(const Settings& settings, Command command, const std::string& usage) {
  if (settings.help) write_file("-", usage + describe_options(command));
  if (settings.version) write_file("-", "quartet " + version() + "\n");
  return settings.help || settings.version;
}

int run_subcommand(const Subcommand& subcommand, const Words& words) {
  const auto dashes = std::ranges::find(words, "--");
  const Words after_dashes(dashes == words.end() ? dashes : dashes + 1, words.end());
  Settings settings;
  Words operands = take_options(subcommand.command, {words.begin(), dashes}, settings);
  const std::string usage = "Usage: " + synopsis(subcommand) + "\n\n" + subcommand.summary + "\n\n";
  if (answered(settings, subcommand.command, usage)) return 0;

  const auto unknown =
      std::ranges::find_if(operands, [](const std::string& word) { return word.starts_with('-'); });
  if (unknown != operands.end())
    throw Failure("unknown option '" + *unknown + "'; usage: " + synopsis(subcommand));
  if (!subcommand.takes_compiler_flags) operands += after_dashes;
  if (operands.empty() || (operands.size() > 1 && !subcommand.takes_many_operands))
    throw Failure((subcommand.takes_many_operands ? "expected " : "expected one ") + subcommand.operand +
                  "; usage: " + synopsis(subcommand));
  return subcommand.run(settings, operands, after_dashes);
}

int quartet(const Words& words) {
  if (words.empty()) throw Failure("no command given; see 'quartet --help'");
  for (const Subcommand& subcommand : subcommands())
    if (words.front() == subcommand.name) return run_subcommand(subcommand, {words.begin() + 1, words.end()});
  Settings settings;
  take_options(Command::none, {words.front()}, settings);
  if (answered(settings, Command::none, overview())) return 0;
  throw Failure("unknown command '" + words.front() + "'; see 'quartet --help'");
}

}  // namespace
}  // namespace quartet::tools

int main(int argc, char** argv) {
  return quartet::tools::run_command("quartet", argc, argv, quartet::tools::quartet);
}
