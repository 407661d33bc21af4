#include "compiler/driver/compile.h"

#include <deque>
#include <filesystem>

#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/offloading.h"
#include "compiler/driver/process.h"
#include "compiler/driver/translation.h"
#include "llvm/ADT/STLExtras.h"

namespace quartet::driver {
namespace {

std::string with_extension(std::filesystem::path path, const char* extension) {
  return path.replace_extension(extension);
}

// Compiling a copy would name temporary files as dependencies, so the scan of the original writes them.
struct Depfile {
  Words flags;
  std::string draft;
  std::string path;
};

Depfile plan_depfile(const Arguments& arguments, const std::string& source) {
  const Words outputs = arguments.values(Role::output);
  const Words paths = arguments.values(Role::depfile_path);
  const std::string object = outputs.empty() ? with_extension(name_of(source), ".o") : outputs.back();
  Depfile depfile{arguments.only({Role::depfile_request, Role::depfile_target, Role::depfile_style}),
                  temporary_path("dependencies"),
                  paths.empty() ? with_extension(object, ".d") : paths.back()};
  depfile.flags += {"-MF", depfile.draft};
  if (!arguments.has(Role::depfile_target)) depfile.flags += {"-MQ", object};
  return depfile;
}

// A pipe can be read only once, so its text is kept in a file.
void spool_if_piped(Argument& source) {
  const bool standard_input = source.value == "-";
  std::error_code ignored;
  if (!standard_input && !std::filesystem::is_fifo(source.value, ignored)) return;
  const std::string mark = line_mark(1, standard_input ? "<stdin>" : source.value);
  source.value =
      temporary_file(name_of(source.value),
                     (source.language == Language::preprocessed ? "" : mark) + read_file(source.value));
  if (standard_input && source.language_flag.empty()) source.language_flag = {"-x", "c++"};
  source.words = source.language_flag + Words{source.value};
}

class Compilation {
 public:
  Compilation(const Settings& settings, const Words& words)
      : settings_(settings),
        host_(settings.cxx),
        arguments_(host_.arguments(words, settings.translation.mpi)) {}

  int run() {
    const std::string linked = arguments_.links() ? architecture_of_inputs(arguments_) : "";
    if (settings_.translation.offload || !linked.empty())
      target_device(settings_.architecture.empty() ? linked : settings_.architecture);
    if (!arguments_.has(Role::no_compile)) translate_sources();
    // A precompiled header keeps its directives. Each source that includes it is translated from its text.
    if (arguments_.has(Role::header)) extra_flags_.emplace_back("-Wno-unknown-pragmas");
    if (arguments_.links() && settings_.translation.mpi) extra_flags_ += mpi_link_flags();
    if (arguments_.links()) extra_flags_ += link_flags(arguments_.all(), settings_.has_static_runtime);
    const bool has_work = arguments_.has(Role::source) || arguments_.has(Role::header) || arguments_.links();
    const int status =
        host_.run((has_work ? compile_flags() + user_words() : arguments_.all()) + extra_flags_);
    if (status == 0 && translated_ > 0)
      for (const Depfile& depfile : depfiles_) write_atomically(depfile.path, read_file(depfile.draft));
    return status;
  }

 private:
  // An empty name leaves the choice to the machine.
  void target_device(const std::string& architecture) {
    host_.require_own_clang();
    architecture_ = architecture.empty() ? present_architecture() : architecture;
  }

  Words user_words() const {
    const bool makes_code = !arguments_.has(Role::no_compile) && !arguments_.has(Role::header) &&
                            !llvm::is_contained(arguments_.only({Role::no_link}), "-E");
    if (architecture_.empty() || !makes_code) return arguments_.all();
    require_toolkit(arguments_, architecture_);
    return with_offloading(arguments_, architecture_);
  }

  void translate_sources() {
    // The standard input finds quoted headers in the working folder, and so must its spooled text.
    if (llvm::is_contained(arguments_.values(Role::source), "-"))
      arguments_ = Arguments(Words{"-iquote", "."} + arguments_.all());
    std::vector<Argument*> sources;
    for (Argument& argument : arguments_.list())
      if (argument.role == Role::source) sources.push_back(&argument);
    std::deque<Translation> translations = scan_all(sources);
    // A clause changes the host compiler, which may read the sources in another way.
    if (architecture_.empty() && llvm::any_of(translations, std::mem_fn(&Translation::may_target_device))) {
      target_device("");
      translations = scan_all(sources);
    }
    for (const auto& [source, translation] : llvm::zip(sources, translations))
      translate(*source, translation);
    if (translated_ > 0)
      arguments_.remove(
          {Role::depfile_request, Role::depfile_path, Role::depfile_target, Role::depfile_style});
    if (replacing_forced_includes_ == 0) return;
    if (replacing_forced_includes_ < arguments_.values(Role::source).size())
      throw Failure(
          "a header given with -include has directives for only some sources; compile them one by one");
    arguments_.remove({Role::forced_include, Role::precompiled_copy});
  }

  std::deque<Translation> scan_all(const std::vector<Argument*>& sources) {
    depfiles_.clear();
    std::deque<Translation> translations;
    for (Argument* source : sources) {
      spool_if_piped(*source);
      Words depfile_flags;
      if (arguments_.has(Role::depfile_request) && source->language != Language::preprocessed)
        depfile_flags = depfiles_.emplace_back(plan_depfile(arguments_, source->value)).flags;
      translations.emplace_back(host_, arguments_, settings_.translation, *source, depfile_flags);
    }
    return translations;
  }

  void translate(Argument& source, Translation& translation) {
    if (!translation.has_directives()) return;
    // The host compiler would notice this too, if it saw more than the copy.
    for (const std::string& output : arguments_.values(Role::output)) require_different(source.value, output);
    const Copies copies = translation.as_copies();
    // The host compiler must be chosen before the source is parsed.
    if (copies.has_kernels && architecture_.empty())
      throw Failure("a macro in '" + source.value +
                    "' stands for a whole 'target' clause; write target(MACRO), or pass --offload");
    if (settings_.translation.dump == compiler::Stage::text)
      for (const std::string& copy : copies.files) write_file("-", read_file(copy));
    source.words = source.language_flag + Words{copies.files.front()};
    extra_flags_ += copies.flags;
    ++translated_;
    if (copies.replaces_forced_includes) ++replacing_forced_includes_;
  }

  const Settings& settings_;
  HostCompiler host_;
  Arguments arguments_;
  std::string architecture_;  // empty unless the build is for a device
  Words extra_flags_;
  std::vector<Depfile> depfiles_;
  std::size_t translated_ = 0;
  std::size_t replacing_forced_includes_ = 0;
};

}  // namespace

int compile(const Settings& settings, const Words& words) { return Compilation(settings, words).run(); }

}  // namespace quartet::driver
