// The host compiler: the user's own, which compiles what we write.
#pragma once

#include <map>
#include <string>

#include "compiler/driver/arguments.h"

namespace quartet::driver {

// What the front end must copy to read a source as the host compiler will.
struct Dialect {
  int standard = 0;  // the year, as in 2017
  bool gnu_extensions = true;
  std::string openmp_version;
  int clang_version = 0;  // 0 for another compiler
  Words system_folders;
  std::map<std::string, bool> has_query;  // for __has_builtin and its like
};

// `command` may hold a launcher and flags. If it is empty, $QUARTET_CXX or c++ is taken; for C,
// $QUARTET_CC or cc.
Words host_command(std::string command, Language language = Language::cxx);

class HostCompiler {
 public:
  explicit HostCompiler(const std::string& command, Language language = Language::cxx, Words launcher = {});

  // Either kind compiles both, but they differ in how they read a `.c` file and in what they link.
  Language language() const { return language_; }

  // The user's arguments, after the flags that are part of the command and those of --mpi.
  Arguments arguments(const Words& words, bool has_mpi) const;

  // Puts the clang++ that Quartet is built on in its place, unless it is one of that version.
  void require_own_clang();

  int run(const Words& arguments) const;

  std::string linker() const;

  // Returns the preprocessed text. Warnings are left to the compilation that follows.
  std::string preprocess(const Words& arguments) const;

  // The value of a query such as `__has_builtin(x)`.
  std::string ask(const Words& flags, const std::string& query, Language language) const;

  Dialect dialect(const Arguments& arguments, Language language) const;

 private:
  Language language_;
  Words launcher_;
  Words program_;
  Words own_flags_;
};

}  // namespace quartet::driver
