#include "compiler/driver/compile.h"

#include <deque>
#include <filesystem>

#include "compiler/driver/companion.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/offloading.h"
#include "compiler/driver/process.h"
#include "compiler/driver/translation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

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

std::string object_of(const Arguments& arguments, const std::string& source) {
  const Words outputs = arguments.values(Role::output);
  return outputs.empty() ? with_extension(name_of(source), ".o") : outputs.back();
}

Depfile plan_depfile(const Arguments& arguments, const std::string& source) {
  const Words paths = arguments.values(Role::depfile_path);
  const std::string object = object_of(arguments, source);
  Depfile depfile{arguments.only({Role::depfile_request, Role::depfile_target, Role::depfile_style}),
                  temporary_path("dependencies"),
                  paths.empty() ? with_extension(object, ".d") : paths.back()};
  depfile.flags += {"-MF", depfile.draft};
  if (!arguments.has(Role::depfile_target)) depfile.flags += {"-MQ", object};
  return depfile;
}

// A pipe can be read only once, so its text is kept in a file.
void spool_if_piped(Argument& source, Language of_host) {
  const bool standard_input = source.value == "-";
  std::error_code ignored;
  if (!standard_input && !std::filesystem::is_fifo(source.value, ignored)) return;
  const std::string mark = line_mark(1, standard_input ? "<stdin>" : source.value);
  source.value =
      temporary_file(name_of(source.value),
                     (source.language == Language::preprocessed ? "" : mark) + read_file(source.value));
  if (standard_input && source.language_flag.empty()) {
    source.language = of_host;
    source.language_flag = language_flag(of_host);
  }
  source.words = source.language_flag + Words{source.value};
}

// Meson puts only the precompiled header on the search path, but a source is translated from the header's
// text.
void leave_way_to_text(const Arguments& arguments) {
  const Words headers = arguments.values(Role::header), outputs = arguments.values(Role::output);
  if (headers.size() != 1 || outputs.empty() || !outputs.back().ends_with(".gch")) return;
  const std::string path = with_extension(outputs.back(), "");
  if (!std::filesystem::exists(path)) write_atomically(path, "#include \"" + real_path(headers[0]) + "\"\n");
}

class Compilation {
 public:
  Compilation(const Settings& settings, HostCompiler& host, Arguments arguments,
              std::string architecture = {})
      : settings_(settings),
        host_(host),
        arguments_(std::move(arguments)),
        architecture_(std::move(architecture)) {}

  int run() {
    const std::string linked = arguments_.links() ? architecture_of_inputs(arguments_) : "";
    if (architecture_.empty() && (settings_.translation.offload || !linked.empty()))
      target_device(settings_.architecture.empty() ? linked : settings_.architecture);
    if (!arguments_.has(Role::no_compile)) translate_sources();
    // A precompiled header keeps its directives. Each source that includes it is translated from its text.
    if (arguments_.has(Role::header)) extra_flags_.emplace_back("-Wno-unknown-pragmas");
    if (arguments_.links() && settings_.translation.mpi) extra_flags_ += mpi_link_flags();
    if (arguments_.links()) extra_flags_ += link_flags(arguments_.all(), settings_.has_static_runtime);
    if (arguments_.links() && host_.language() == Language::c) extra_flags_ += cxx_link_flags();
    const bool has_work = arguments_.has(Role::source) || arguments_.has(Role::header) || arguments_.links();
    const int status =
        host_.run((has_work ? compile_flags() + user_words() : arguments_.all()) + extra_flags_);
    if (status != 0) return status;
    for (const auto& [object, companion] : unmerged_) merge_objects(host_, object, companion);
    if (translated_ > 0)
      for (const Depfile& depfile : depfiles_) write_atomically(depfile.path, read_file(depfile.draft));
    if (!arguments_.has(Role::no_compile)) leave_way_to_text(arguments_);
    return 0;
  }

 private:
  // An empty name leaves the choice to the machine.
  void target_device(const std::string& architecture) {
    host_.require_own_clang();
    architecture_ = architecture.empty() ? present_architecture() : architecture;
  }

  Words user_words() const {
    const bool makes_code =
        !arguments_.has(Role::no_compile) && !arguments_.has(Role::header) && !arguments_.stops_at("-E");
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
      spool_if_piped(*source, host_.language());
      Words depfile_flags;
      if (arguments_.has(Role::depfile_request) && source->language != Language::preprocessed)
        depfile_flags = depfiles_.emplace_back(plan_depfile(arguments_, source->value)).flags;
      translations.emplace_back(host_, arguments_, settings_.translation, *source, depfile_flags);
    }
    return translations;
  }

  void translate(Argument& source, Translation& translation) {
    // No one text is the translation of a C source, so it keeps its directives.
    if (!translation.has_directives() || (source.language == Language::c && arguments_.stops_at("-E")))
      return;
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
    if (!copies.companion.source.empty()) add_companion(source, copies.companion);
    ++translated_;
    if (copies.replaces_forced_includes) ++replacing_forced_includes_;
  }

  void add_companion(Argument& source, const compiler::c::CompanionText& companion) {
    if (arguments_.stops_at("-S"))
      throw Failure("'" + source.value +
                    "' has directives, so it becomes C and C++, and -S cannot hold both");
    const std::string object = temporary_path("companion.o");
    try {
      const Arguments arguments(companion_command(arguments_, source.value, companion.source) +
                                Words{"-o", object});
      if (Compilation(settings_, host_, arguments, architecture_).run() != 0) throw AlreadyReported();
    } catch (const AlreadyReported&) {
      llvm::errs() << companion.notes;
      throw;
    }
    if (arguments_.stops_at("-fsyntax-only")) return;
    if (arguments_.stops_at("-c")) {
      unmerged_.emplace_back(object_of(arguments_, source.value), object);
      extra_flags_.emplace_back("-fno-lto");  // the linker cannot merge what is not yet code
    } else {
      source.words.insert(source.words.begin(), {"-x", "none", object});
    }
  }

  const Settings& settings_;
  HostCompiler& host_;
  Arguments arguments_;
  std::string architecture_;  // empty unless the build is for a device
  Words extra_flags_;
  std::vector<Depfile> depfiles_;
  std::vector<std::pair<std::string, std::string>> unmerged_;  // the objects of a C source and its companion
  std::size_t translated_ = 0;
  std::size_t replacing_forced_includes_ = 0;
};

}  // namespace

int compile(const Settings& settings, Language language, const Words& words) {
  HostCompiler host(language == Language::c ? settings.cc : settings.cxx, language, settings.launcher);
  return Compilation(settings, host, host.arguments(words, settings.translation.mpi)).run();
}

}  // namespace quartet::driver
