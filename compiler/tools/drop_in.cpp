#include "compiler/tools/drop_in.h"

#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"

namespace quartet::tools {

using namespace driver;

constexpr const char* kSummary = R"(. It translates the sparse directives in each source and its headers,
then runs the host compiler on ARGS, with OpenMP and Quartet's runtime added.)";

int drop_in(Language language, const Words& words) {
  const std::string replaced = language == Language::c ? "cc" : "c++", name = "quartet-" + replaced;
  const CommandLine line = compiler_options().parse(expand_response_files(words));
  Settings settings(line);
  settings.translation.pins_lines = true;
  if (line.wants_help) {
    compiler_options().print_help(name + " [options] ARGS", "Use it in place of " + replaced + kSummary);
    return 0;
  }
  if (!line.wants_version) return compile(settings, language, line.others);

  // Build systems choose their flags by the first lines, so those are the host compiler's.
  const int status = compile(settings, language, {"--version"});
  write_file("-", name + " " + version() + "\n");
  return status;
}

}  // namespace quartet::tools
