#include "compiler/driver/arguments.h"

#include "clang/Driver/Types.h"
#include "compiler/driver/failure.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

// Clang 22 moved its table of options.
#if __has_include("clang/Options/Options.h")
#include "clang/Options/Options.h"
namespace option_table = clang;
#else
#include "clang/Driver/Options.h"
namespace option_table = clang::driver;
#endif

namespace quartet::driver {
namespace {

namespace types = clang::driver::types;
using namespace option_table::options;

// The first row that names an option, or a group that it is in, gives its role.
const std::pair<Role, std::vector<ID>> kRoles[] = {
    {Role::language, {OPT_x}},
    {Role::output, {OPT_o}},
    {Role::no_link, {OPT_c, OPT_S, OPT_E, OPT_fsyntax_only, OPT_r, OPT__precompile}},
    {Role::no_compile, {OPT_M, OPT_MM, OPT__HASH_HASH_HASH}},
    {Role::link_input, {OPT_l, OPT_Wl_COMMA, OPT_Xlinker}},
    {Role::preprocessor, {OPT_Wp_COMMA, OPT_Xpreprocessor}},
    {Role::depfile_request, {OPT_MD, OPT_MMD}},
    {Role::depfile_path, {OPT_MF}},
    {Role::depfile_target, {OPT_MT, OPT_MQ}},
    {Role::depfile_style, {OPT_MP}},
    {Role::listing,
     {OPT_P, OPT_d_Group, OPT_v, OPT_H, OPT_MJ, OPT_save_temps_EQ, OPT_fdirectives_only,
      OPT_fpch_preprocess}},
    {Role::forced_include, {OPT_include}},
    {Role::macro, {OPT_D, OPT_U, OPT_imacros, OPT_include_pch}},
    {Role::dialect,
     {OPT_isysroot, OPT__sysroot_EQ, OPT_nostdinc, OPT_nostdincxx, OPT_stdlib_EQ, OPT_target,
      OPT_gcc_toolchain, OPT_gcc_install_dir_EQ}},
    {Role::search_path,
     {OPT_I, OPT_iquote, OPT_isystem, OPT_idirafter, OPT_iprefix, OPT_iwithprefix, OPT_iwithprefixbefore}},
    {Role::standard, {OPT_std_EQ, OPT_ansi}},
    {Role::dialect,
     {OPT_O_Group, OPT_march_EQ, OPT_m32, OPT_m64, OPT_m_x86_Features_Group, OPT_pthread, OPT_fPIC, OPT_fpic,
      OPT_fPIE, OPT_fpie}},
    {Role::dialect,
     {OPT_fexceptions, OPT_fno_exceptions, OPT_frtti, OPT_fno_rtti, OPT_fwrapv, OPT_fms_extensions,
      OPT_fgnu89_inline, OPT_fno_gnu89_inline, OPT_fno_operator_names, OPT_fno_access_control,
      OPT_ffreestanding, OPT_fcoroutines, OPT_ftemplate_depth_EQ, OPT_fconstexpr_depth_EQ,
      OPT_fconstexpr_steps_EQ, OPT_fbracket_depth_EQ}},
    // The layout of types.
    {Role::dialect,
     {OPT_fsigned_char, OPT_fno_signed_char, OPT_funsigned_char, OPT_fchar8__t, OPT_fno_char8__t,
      OPT_fshort_enums, OPT_fshort_wchar, OPT_fpack_struct, OPT_fpack_struct_EQ, OPT_LongDouble_Group,
      OPT_mms_bitfields}},
    {Role::dialect,
     {OPT_ffast_math, OPT_fno_fast_math, OPT_ffinite_math_only, OPT_fno_finite_math_only, OPT_fmath_errno,
      OPT_fno_math_errno, OPT_fstrict_aliasing, OPT_fno_strict_aliasing}},
    {Role::dialect,
     {OPT_fmodule_file, OPT_fprebuilt_module_path, OPT_ffile_prefix_map_EQ, OPT_fmacro_prefix_map_EQ}},
    {Role::dialect, {OPT_fcolor_diagnostics, OPT_fno_color_diagnostics, OPT_fdiagnostics_color_EQ}},
};

Role role_of(const llvm::opt::Arg& flag) {
  for (const auto& [role, options] : kRoles)
    if (llvm::any_of(options, [&](ID option) { return flag.getOption().matches(option); })) return role;
  return Role::other;
}

Argument input_argument(const std::string& path, const std::string& language) {
  Argument input = {Role::source, {path}, path};
  if (language != "none") input.language_flag = {"-x", language};
  const llvm::StringRef extension = llvm::sys::path::extension(path).substr(1);
  const types::ID type = language != "none" ? types::lookupTypeForTypeSpecifier(language.c_str())
                         : path == "-"      ? types::TY_CXX
                                            : types::lookupTypeForExtension(extension);
  if (type == types::TY_CXX) return input;
  if (type == types::TY_CXXHeader || type == types::TY_CHeader)
    input.role = Role::header;
  else if (type == types::TY_PP_CXX || type == types::TY_PP_C)
    input.language = Language::preprocessed;
  else if (type == types::TY_C)
    input.language = Language::c;
  else if (type != types::TY_INVALID && types::isDerivedFromC(type))
    input.language = Language::unsupported;
  else
    input.role = Role::link_input;
  return input;
}

// An argument that Clang's option table would misread.
std::optional<Argument> irregular_argument(llvm::ArrayRef<std::string> words, bool is_for_preprocessor) {
  const llvm::StringRef first = words.front();
  if (words.size() >= 2 && llvm::is_contained({"-dumpbase", "-dumpbase-ext", "-aux-info", "-wrapper"}, first))
    return Argument{Role::other, words.take_front(2)};
  // CMake's way to use a precompiled header with clang++.
  if (words.size() >= 4 && first == "-Xclang" && (words[1] == "-include" || words[1] == "-include-pch"))
    return Argument{words[1] == "-include" ? Role::forced_include : Role::precompiled_copy,
                    words.take_front(4), words[3]};
  if (is_for_preprocessor && words.size() >= 2 && (first == "-MD" || first == "-MMD"))
    return Argument{Role::depfile_request, words.take_front(2), words[1]};
  return std::nullopt;
}

// Null if its value is missing.
std::unique_ptr<llvm::opt::Arg> parse_one(const llvm::opt::ArgList& words, unsigned& next) {
  return option_table::getDriverOptTable().ParseOneArg(words, next, llvm::opt::Visibility(ClangOption));
}

// What -Wp and -Xpreprocessor hold goes to `wrapped`, since an option and its value may be in two of them.
std::vector<Argument> parse(const Words& words, Words* wrapped) {
  const auto strings = c_strings(words);
  const llvm::opt::InputArgList unparsed(strings.data(), strings.data() + strings.size());
  std::vector<Argument> list;
  std::string language = "none";
  for (unsigned first = 0, next = 0; first < words.size(); first = next) {
    if (const auto irregular =
            irregular_argument(llvm::ArrayRef(words).drop_front(first), wrapped == nullptr)) {
      next += list.emplace_back(*irregular).words.size();
      continue;
    }
    const auto parsed = parse_one(unparsed, next);
    if (!parsed) throw Failure("missing argument to '" + words[first] + "'");
    const Role role = role_of(*parsed);
    if (role == Role::language) language = parsed->getValue();
    if (role == Role::preprocessor && wrapped != nullptr)
      wrapped->insert(wrapped->end(), parsed->getValues().begin(), parsed->getValues().end());
    else if (parsed->getOption().matches(OPT_INPUT))
      list.push_back(input_argument(words[first], language));
    else
      list.push_back({role,
                      {words.begin() + first, words.begin() + next},
                      parsed->getNumValues() > 0 ? parsed->getValue() : ""});
  }
  return list;
}

Words for_preprocessor(const Words& words) {
  const std::string joined = llvm::join(words, ",");
  if (llvm::count(joined, ',') < std::ssize(words)) return {"-Wp," + joined};
  Words wrapped;
  for (const std::string& word : words) wrapped += {"-Xpreprocessor", word};
  return wrapped;
}

}  // namespace

// Both compilers give the preprocessor its own options after all others, wherever they stand.
Arguments::Arguments(const Words& words) {
  using enum Role;
  Words wrapped;
  list_ = parse(words, &wrapped);
  for (Argument& argument : parse(wrapped, nullptr)) {
    if (argument.role == depfile_request) {
      argument.words.resize(1);
      list_.push_back({depfile_path, {"-MF", argument.value}, argument.value});
    } else if (!llvm::is_contained({depfile_path, depfile_target, depfile_style}, argument.role)) {
      argument.words = for_preprocessor(argument.words);
      if (!llvm::is_contained({macro, search_path, forced_include, listing}, argument.role))
        argument.role = other;
    }
    list_.push_back(argument);
  }
}

Words Arguments::values(Role role) const {
  Words found;
  for (const Argument& argument : list_)
    if (argument.role == role) found.push_back(argument.value);
  return found;
}

Words Arguments::only(std::initializer_list<Role> roles) const {
  Words words;
  for (const Argument& argument : list_)
    if (llvm::is_contained(roles, argument.role)) words += argument.words;
  return words;
}

Words Arguments::all() const {
  Words words;
  for (const Argument& argument : list_) words += argument.words;
  return words;
}

void Arguments::remove(std::initializer_list<Role> roles) {
  std::erase_if(list_, [&](const Argument& argument) { return llvm::is_contained(roles, argument.role); });
}

Words Arguments::flags() const {
  using enum Role;
  return only({forced_include, search_path, macro, standard, dialect, other});
}

bool Arguments::links() const {
  return (has(Role::source) || has(Role::link_input)) && !has(Role::no_link) && !has(Role::no_compile);
}

bool Arguments::stops_at(const std::string& flag) const {
  return llvm::is_contained(only({Role::no_link}), flag);
}

bool Arguments::strict_aliasing() const {
  const Words flags = only({Role::dialect});
  for (const std::string& flag : llvm::reverse(flags))
    if (flag.ends_with("strict-aliasing")) return flag == "-fstrict-aliasing";
  return true;
}

bool Arguments::measures_coverage() const {
  return llvm::any_of(only({Role::other}), [](const std::string& flag) {
    return flag == "--coverage" || flag == "-coverage" || flag == "-ftest-coverage";
  });
}

Words language_flag(Language language) { return {"-x", language == Language::c ? "c" : "c++"}; }

unsigned end_of_argument(const llvm::opt::ArgList& words, unsigned first) {
  parse_one(words, first);
  return std::min(first, words.getNumInputArgStrings());
}

Words split_words(const std::string& text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

Words expand_response_files(const Words& words) {
  llvm::BumpPtrAllocator memory;
  auto expanded = llvm::to_vector(c_strings(words));
  llvm::cl::ExpansionContext context(memory, llvm::cl::TokenizeGNUCommandLine);
  if (auto error = context.expandResponseFiles(expanded)) throw Failure(llvm::toString(std::move(error)));
  return {expanded.begin(), expanded.end()};
}

}  // namespace quartet::driver
