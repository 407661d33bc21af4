// quartet-c++: a C++ compiler that understands the sparse directives.
#include "compiler/driver/arguments.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"

namespace quartet::tools {
namespace {

using namespace driver;

constexpr const char* kSummary =
    R"(Use it in place of c++. It translates the sparse directives in each source and its headers,
then runs the host compiler on ARGS, with OpenMP and Quartet's runtime added.)";

int quartet_cxx(const Words& words) {
  const CommandLine line = compiler_options().parse(expand_response_files(words));
  Settings settings(line);
  settings.translation.pins_lines = true;
  if (line.wants_help) {
    compiler_options().print_help("quartet-c++ [options] ARGS", kSummary);
    return 0;
  }
  if (!line.wants_version) return compile(settings, line.others);

  // Build systems choose their flags by the first lines, so those are the host compiler's.
  const int status = compile(settings, {"--version"});
  write_file("-", "quartet-c++ " + version() + "\n");
  return status;
}

}  // namespace
}  // namespace quartet::tools

int main(int argc, char** argv) {
  return quartet::driver::run_command("quartet-c++", argc, argv, quartet::tools::quartet_cxx);
}
