#include "compiler/driver/source_command.h"

#include <filesystem>

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/options.h"

namespace quartet::driver {

void require_source(const std::string& file) {
  if (!std::filesystem::is_regular_file(file))
    throw Failure("cannot read '" + file +
                  "': " + (std::filesystem::exists(file) ? "not a regular file" : "no such file"));
}

Build::Build(const std::string& folder) : path_(folder + "/compile_commands.json") {
  std::string trouble;
  database_ = clang::tooling::JSONCompilationDatabase::loadFromFile(
      path_, trouble, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!database_) throw Failure("cannot load '" + path_ + "': " + trouble);
}

std::vector<clang::tooling::CompileCommand> Build::commands(const std::string& file) const {
  auto found = database_->getCompileCommands(std::filesystem::absolute(file).lexically_normal().string());
  if (found.empty()) throw Failure("'" + path_ + "' has no command for '" + file + "'");
  return found;
}

Words enter(const clang::tooling::CompileCommand& command) {
  std::filesystem::current_path(command.Directory);
  // The build may use quartet-c++, whose options would mean nothing to the host compiler.
  return Arguments(compiler_options().parse(expand_response_files(command.CommandLine)).others).flags();
}

SourceCommand::SourceCommand(const HostCompiler& host, const Words& flags, const std::string& file,
                             bool has_mpi)
    : arguments(host.arguments(flags + Words{file}, has_mpi)) {
  const auto found =
      std::ranges::find(arguments.list().rbegin(), arguments.list().rend(), Words{file}, &Argument::words);
  if (found == arguments.list().rend()) throw Failure("missing argument to the last of the compiler's flags");
  source = *found;
  if (source.role != Role::source) source.language_flag = {"-x", "c++"};
}

}  // namespace quartet::driver
