#include <filesystem>

#include "compiler/driver/files.h"
#include "compiler/driver/options.h"
#include "compiler/driver/source_command.h"
#include "compiler/driver/translation.h"
#include "compiler/tools/subcommands.h"

namespace quartet::tools {
namespace {

using namespace driver;

// Returns the file's flags, and moves to the folder that their paths start from.
Words enter_build(Settings& settings, std::string& file) {
  const clang::tooling::CompileCommand command = Build(settings.build_folder).commands(file).front();
  if (settings.output != "-") settings.output = std::filesystem::absolute(settings.output);
  file = command.Filename;
  return enter(command);
}

}  // namespace

int translate(const CommandLine& line, const Words& flags) {
  Settings settings(line);
  std::string file = line.others.front();
  require_source(file);
  require_different(file, settings.output);
  const Words recorded_flags = settings.build_folder.empty() ? Words{} : enter_build(settings, file);

  const HostCompiler host(settings.cxx);
  const auto [arguments, source] =
      SourceCommand(host, recorded_flags + expand_response_files(flags), file, settings.translation.mpi);
  Translation translation(host, arguments, settings.translation, source);
  const std::string text = translation.has_directives() ? translation.as_one_text() : read_file(file);
  const compiler::Stage dump = settings.translation.dump;
  if (dump == compiler::Stage::none || dump == compiler::Stage::text) write_atomically(settings.output, text);
  return 0;
}

}  // namespace quartet::tools
