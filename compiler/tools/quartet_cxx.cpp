// quartet-c++: a C++ compiler that understands the sparse directives.
#include "compiler/driver/arguments.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"
#include "compiler/tools/command.h"

namespace quartet::tools {
namespace {

using namespace driver;

constexpr const char* kUsage = R"(Usage: quartet-c++ [options] ARGS

Use it in place of c++. It translates the sparse directives in each source and its headers, then runs the
back-end compiler on ARGS, with OpenMP and Quartet's runtime added.

)";

int quartet_cxx(const Words& words) {
  Settings settings;
  const Words arguments = take_options(Command::cxx, expand_response_files(words), settings);
  if (settings.help) {
    write_file("-", kUsage + describe_options(Command::cxx));
    return 0;
  }
  if (!settings.version) return compile(settings, arguments);

  // Build systems choose their flags by the first lines, so those are the back end's.
  const int status = compile(settings, {"--version"});
  write_file("-", "quartet-c++ " + version() + "\n");
  return status;
}

}  // namespace
}  // namespace quartet::tools

int main(int argc, char** argv) {
  return quartet::tools::run_command("quartet-c++", argc, argv, quartet::tools::quartet_cxx);
}
