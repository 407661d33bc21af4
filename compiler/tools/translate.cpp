#include "compiler/tools/translate.h"

#include <filesystem>

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/translation.h"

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
  // The build may use quartet-c++, whose options would mean nothing to the back end.
  Settings recorded;
  return Arguments(take_options(Command::cxx, expand_response_files(command.CommandLine), recorded)).flags();
}

}  // namespace

void translate(Settings settings, std::string file, const Words& flags) {
  if (!std::filesystem::is_regular_file(file))
    throw Failure("cannot read '" + file +
                  "': " + (std::filesystem::exists(file) ? "not a regular file" : "no such file"));
  require_different(file, settings.output);
  const Words recorded_flags = settings.build_folder.empty() ? Words{} : enter_build(settings, file);

  const Backend backend(settings.cxx);
  Arguments arguments(backend.own_flags() + (settings.translation.mpi ? mpi_compile_flags() : Words{}) +
                      recorded_flags + expand_response_files(flags) + Words{file});
  Argument source = arguments.list().back();
  if (source.role != Role::source) source.language_flag = {"-x", "c++"};
  Translation translation(backend, arguments, settings.translation, source);
  const std::string text = translation.has_directives() ? translation.as_one_text() : read_file(file);
  const compiler::Stage dump = settings.translation.dump;
  if (dump == compiler::Stage::none || dump == compiler::Stage::text) write_atomically(settings.output, text);
}

}  // namespace quartet::tools
