#include "compiler/driver/command_line.h"

#include "compiler/driver/arguments.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "llvm/Support/raw_ostream.h"

namespace quartet::driver {

std::string CommandLine::last(unsigned id) const {
  const auto found = std::ranges::find(options.rbegin(), options.rend(), id, &Option::id);
  return found != options.rend() ? found->value : "";
}

CommandLine OptionSet::parse(const Words& words) const {
  const auto strings = c_strings(words);
  const llvm::opt::InputArgList unparsed(strings.data(), strings.data() + strings.size());
  const llvm::opt::Visibility visible(visibility);
  CommandLine line;
  for (unsigned first = 0, next = 0; first < words.size(); first = next) {
    const std::string name = words[first].substr(0, words[first].find('='));
    const auto parsed = table.ParseOneArg(unparsed, next, visible);
    // The kinds before these are operands and unknown options.
    if (!parsed || parsed->getOption().getKind() >= llvm::opt::Option::FlagClass) {
      if (!parsed || parsed->containsValue("")) throw Failure("option '" + name + "' needs a value");
      line.options.push_back(
          {parsed->getOption().getID(), name, parsed->getNumValues() > 0 ? parsed->getValue() : ""});
      line.wants_help |= name == "--help";
      line.wants_version |= name == "--version";
    } else if (std::string found; name != words[first] && table.findExact(name, found, visible)) {
      throw Failure("option '" + name + "' takes no value");
    } else {
      // The operand of a compiler's option, as in `-Xlinker --version`, is not ours.
      next = end_of_argument(unparsed, first);
      line.others.insert(line.others.end(), words.begin() + first, words.begin() + next);
    }
  }
  return line;
}

void OptionSet::print_help(const std::string& usage, const std::string& summary) const {
  std::string text;
  llvm::raw_string_ostream out(text);
  table.printHelp(out, usage.c_str(), summary.c_str(), false, false, llvm::opt::Visibility(visibility));
  write_file("-", text + notes);
}

}  // namespace quartet::driver
