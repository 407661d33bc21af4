// A g++ or clang++ command line, sorted by what each argument is for.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "compiler/driver/words.h"
#include "llvm/Option/ArgList.h"

namespace quartet::driver {

enum class Role : std::uint8_t {
  source,            // an input that can hold directives
  header,            // an input to precompile
  link_input,        // any other input, -l, -Wl,...
  language,          // -x
  output,            // -o
  no_link,           // -c, -S, -E, -fsyntax-only, -r, --precompile
  no_compile,        // -M, -MM, -###
  preprocessor,      // -Wp and -Xpreprocessor, until the options in them are given roles of their own
  depfile_request,   // -MD, -MMD
  depfile_path,      // -MF
  depfile_target,    // -MT, -MQ
  depfile_style,     // -MP
  listing,           // changes what the preprocessor prints: -P, -dM, -v
  forced_include,    // -include
  precompiled_copy,  // of a header that a forced_include names too
  search_path,       // -I and the like
  macro,             // -D, -U, -imacros
  standard,          // -std
  dialect,           // changes what the source means, and Clang knows it: -march, -fno-exceptions
  other,             // warnings, code generation, and every flag that only GCC knows
};

enum class Language : std::uint8_t { cxx, preprocessed, c, unsupported };

struct Argument {
  Role role = Role::other;
  Words words;
  std::string value = {};  // the path of an input, or the operand of a flag
  Language language = Language::cxx;
  Words language_flag = {};  // the -x in force at a source
};

// -x c, or else -x c++.
Words language_flag(Language language);

class Arguments {
 public:
  explicit Arguments(const Words& words);

  std::vector<Argument>& list() { return list_; }
  bool has(Role role) const { return !values(role).empty(); }
  Words values(Role role) const;
  Words only(std::initializer_list<Role> roles) const;
  Words all() const;
  void remove(std::initializer_list<Role> roles);

  // What it takes to preprocess any one of the sources.
  Words flags() const;
  bool links() const;
  bool stops_at(const std::string& flag) const;  // such as -E
  bool strict_aliasing() const;
  bool measures_coverage() const;

 private:
  std::vector<Argument> list_;
};

// The index after a compiler's argument, with its values.
unsigned end_of_argument(const llvm::opt::ArgList& words, unsigned first);

// Splits text into words as a response file is split.
Words split_words(const std::string& text);

// Replaces each @FILE by the words in it.
Words expand_response_files(const Words& words);

}  // namespace quartet::driver
