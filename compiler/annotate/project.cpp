#include "compiler/annotate/project.h"

#include <filesystem>

#include "compiler/annotate/survey.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/translation.h"
#include "compiler/pictures/text.h"

namespace quartet::annotate {
namespace {

using namespace driver;
using clang::tooling::CompileCommand;
namespace fs = std::filesystem;

bool is_under(const fs::path& file, const fs::path& folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

bool is_header(const std::string& file) { return Arguments({file}).has(driver::Role::header); }

std::string path_of(const CompileCommand& command) {
  return real_path(fs::path(command.Directory) / command.Filename);
}

// A build also lists other languages, and sources that it has yet to generate.
bool can_be_read(const CompileCommand& command) {
  Arguments file({path_of(command)});
  return file.has(driver::Role::source) && file.list().front().language != Language::unsupported &&
         fs::exists(path_of(command));
}

std::vector<CompileCommand> recorded_commands(const Project& project) {
  std::vector<CompileCommand> commands;
  if (!project.build) return commands;
  for (const std::string& file : project.files)
    if (!is_header(file)) std::ranges::copy(project.build->commands(file), std::back_inserter(commands));
  if (commands.empty())
    std::ranges::copy_if(project.build->commands(), std::back_inserter(commands), can_be_read);
  if (commands.empty()) throw Failure("the build lists no source");
  return commands;
}

class Reader {
 public:
  explicit Reader(const Project& project) : project_(project) {
    for (const std::string& file : project.files) require_source(file);
    commands_ = recorded_commands(project);
    for (const std::string& file : project.files) named_.insert(real_path(file));
    for (const CompileCommand& command : commands_) named_.insert(path_of(command));
    common_ = fs::path(*named_.begin()).parent_path();
    for (const std::string& path : named_)
      while (!is_under(path, common_)) common_ = common_.parent_path();
  }

  Findings run() && {
    for (const CompileCommand& command : commands_) read(enter(command), command.Filename);
    fs::current_path(start_);
    for (const std::string& file : project_.files)
      if (!project_.build && !is_header(file)) read({}, file);
    // A header is best read through the sources that include it, which instantiate its templates.
    for (const std::string& file : project_.files)
      if (is_header(file) && !findings_.included.contains(real_path(file))) read({}, file);
    return std::move(findings_);
  }

 private:
  // Other people's headers are often found through a plain -I, and the root holds them all.
  bool is_own(const std::string& path) const {
    const auto holds = [&](const fs::path& folder) {
      return folder.has_relative_path() && is_under(path, folder);
    };
    return named_.contains(path) || holds(start_) || holds(common_);
  }

  // A source that cannot be read may use a header's loop in a way that forbids a forall, so it ends the
  // command.
  void read(const Words& recorded_flags, const std::string& file) try {
    compiler::Options options;
    options.survey = [&](const compiler::Parsed& parsed) {
      survey(parsed, std::bind_front(&Reader::is_own, this), findings_);
    };
    const Words flags = recorded_flags + project_.flags;
    const bool is_c = Arguments(flags + Words{file}).list().back().language == Language::c;
    const HostCompiler& host = is_c ? project_.cc : project_.cxx;
    const auto [arguments, source] = SourceCommand(host, flags, file, /*has_mpi=*/false);
    Translation(host, arguments, options, source).survey();
  } catch (const AlreadyReported&) {
    throw Failure("'" + file +
                  "' does not compile, so nothing is listed or changed; give its flags after --, "
                  "or name only the other sources");
  }

  const Project& project_;
  const fs::path start_ = fs::current_path();
  std::vector<CompileCommand> commands_;
  std::set<std::string> named_;  // the real paths of the files and of the commands' sources
  fs::path common_;              // the folder that holds them all
  Findings findings_;
};

}  // namespace

Findings survey_project(const Project& project) { return Reader(project).run(); }

std::string shown(const std::string& path) {
  return pictures::printable(is_under(path, fs::current_path()) ? fs::relative(path).string() : path);
}

}  // namespace quartet::annotate
