#include <filesystem>

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/options.h"
#include "compiler/driver/translation.h"
#include "compiler/tools/subcommands.h"

namespace quartet::tools {
namespace {

using namespace driver;

clang::tooling::CompileCommand recorded_command(const std::string& build_folder, const std::string& file) {
  const std::string path = build_folder + "/compile_commands.json";
  std::string trouble;
  const auto database = clang::tooling::JSONCompilationDatabase::loadFromFile(
      path, trouble, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!database) throw Failure("cannot load '" + path + "': " + trouble);
  const auto commands =
      database->getCompileCommands(std::filesystem::absolute(file).lexically_normal().string());
  if (commands.empty()) throw Failure("'" + path + "' has no command for '" + file + "'");
  return commands.front();
}

// Returns the file's flags, and moves to the folder that their paths start from.
Words enter_build(Settings& settings, std::string& file) {
  const clang::tooling::CompileCommand command = recorded_command(settings.build_folder, file);
  if (settings.output != "-") settings.output = std::filesystem::absolute(settings.output);
  file = command.Filename;
  std::filesystem::current_path(command.Directory);
  // The build may use quartet-c++, whose options would mean nothing to the host compiler.
  return Arguments(compiler_options().parse(expand_response_files(command.CommandLine)).others).flags();
}

}  // namespace

int translate(const CommandLine& line, const Words& flags) {
  Settings settings(line);
  std::string file = line.others.front();
  if (!std::filesystem::is_regular_file(file))
    throw Failure("cannot read '" + file +
                  "': " + (std::filesystem::exists(file) ? "not a regular file" : "no such file"));
  require_different(file, settings.output);
  const Words recorded_flags = settings.build_folder.empty() ? Words{} : enter_build(settings, file);

  const HostCompiler host(settings.cxx);
  Arguments arguments =
      host.arguments(recorded_flags + expand_response_files(flags) + Words{file}, settings.translation.mpi);
  const auto found =
      std::ranges::find(arguments.list().rbegin(), arguments.list().rend(), Words{file}, &Argument::words);
  if (found == arguments.list().rend()) throw Failure("missing argument to the last of the compiler's flags");
  Argument source = *found;
  if (source.role != Role::source) source.language_flag = {"-x", "c++"};
  Translation translation(host, arguments, settings.translation, source);
  const std::string text = translation.has_directives() ? translation.as_one_text() : read_file(file);
  const compiler::Stage dump = settings.translation.dump;
  if (dump == compiler::Stage::none || dump == compiler::Stage::text) write_atomically(settings.output, text);
  return 0;
}

}  // namespace quartet::tools
