#include "compiler/driver/companion.h"

#include <filesystem>

#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/process.h"
#include "llvm/ADT/StringExtras.h"

namespace quartet::driver {
namespace {

// A C++ compiler or its headers reject these, or they would leave a second file or no machine code.
constexpr const char* kOnlyForC[] = {"-W",
                                     "-pedantic",
                                     "-fgnu89-inline",
                                     "-fexcess-precision=standard",
                                     "-ffreestanding",
                                     "-nostdinc",
                                     "-fanalyzer",
                                     "-gsplit-dwarf",
                                     "-flto",
                                     "-ffat-lto-objects"};

}  // namespace

Words companion_command(const Arguments& arguments, const std::string& source, const std::string& text) {
  Arguments kept = arguments;
  std::erase_if(kept.list(), [](const Argument& argument) {
    const llvm::StringRef flag = argument.words.front();
    if (argument.role == Role::macro) return !flag.starts_with("-D_QUARTET");
    return !flag.starts_with("-Wa,") &&
           llvm::any_of(kOnlyForC, [&](const char* start) { return flag.starts_with(start); });
  });
  const Words flags = kept.only({Role::macro, Role::dialect, Role::other});
  const std::string path = repeatable_temporary_path(name_of(source) + "pp", llvm::join(flags, " ") + text);
  write_file(path, text);
  // The C source gives the warnings.
  return flags + Words{"-std=gnu++17",
                       "-w",
                       "-fvisibility=hidden",
                       "-ffile-prefix-map=" + folder_of(path) + "=",
                       "-c",
                       "-x",
                       "c++",
                       path};
}

void merge_objects(const HostCompiler& host, const std::string& object, const std::string& companion) {
  if (!std::filesystem::is_regular_file(object)) return;
  // Half of the code must not pass for an object that is up to date.
  const std::string own = temporary_file("source.o", read_file(object)), merged = temporary_path("merged.o");
  std::filesystem::remove(object);
  if (!run({{host.linker(), "-r", own, companion, "-o", merged}}).succeeded()) throw AlreadyReported();
  write_atomically(object, read_file(merged));
}

}  // namespace quartet::driver
