#include "compiler/emit/names.h"

#include "clang/Basic/SourceManager.h"

#include "compiler/summary/access_path.h"
#include "llvm/ADT/StringExtras.h"

namespace quartet::compiler {

std::string Names::at(const std::string& word, clang::SourceLocation location) const {
  return prefix_ + word + "_" + std::to_string(tokens_.sources().getPresumedLineNumber(location));
}

std::string Names::place(clang::SourceLocation location) const {
  const clang::PresumedLoc place = tokens_.sources().getPresumedLoc(location);
  return string_literal(mapped_path(place.getFilename(), tokens_.language())) + ", " +
         std::to_string(place.getLine());
}

unsigned Names::indentation(std::size_t item) const {
  return tokens_.sources().getExpansionColumnNumber(tokens_.location(item)) - 1;
}

Writer Names::writer_at(std::size_t item) const {
  return Writer(indentation(item),
                pins_lines_ ? tokens_.sources().getPresumedLineNumber(tokens_.location(item)) : 0);
}

std::string tag_of(Combine combine) {
  static constexpr const char* kTags[] = {
      "Sum",    "Product", "Min",    "Max", "LatestMin", "LatestMax",      "NumberMin",   "NumberMax",
      "BitAnd", "BitOr",   "BitXor", "And", "Or",        "CompensatedSum", "Compensation"};
  return std::string("quartet::") + kTags[static_cast<int>(combine)] + "{}";
}

std::string tag_of(Semiring semiring) {
  static constexpr const char* kNames[] = {"plus_times", "min_plus", "max_times"};
  return std::string("quartet::Semiring::") + kNames[static_cast<int>(semiring)];
}

std::string way_of(Semiring semiring) {
  static constexpr const char* kWays[] = {"quartet::Sum", "quartet::Min", "quartet::Max"};
  return kWays[static_cast<int>(semiring)];
}

std::string word_for(Term address) {
  std::string word = name_of(address);
  std::ranges::replace_if(word, [](char letter) { return !llvm::isAlnum(letter); }, '_');
  return word;
}

std::string format_argument(const std::string& format) {
  return format.empty() ? "nullptr" : string_literal(format);
}

}  // namespace quartet::compiler
