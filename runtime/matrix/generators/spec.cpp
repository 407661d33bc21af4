#include <algorithm>

#include "runtime/matrix/generators/generators.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

struct Generator {
  std::string_view name;
  std::string_view size;
  std::string_view options;
  void (*make)(const Spec& spec, const Team& team);
};

constexpr std::string_view kStencilOptions = "variable distinct layered layers=N seed=N";

constexpr Generator kGenerators[] = {
    {"stencil5", "SIDE", kStencilOptions, stencil5},
    {"stencil7", "SIDE", kStencilOptions, stencil7},
    {"stencil27", "SIDE", kStencilOptions, stencil27},
    {"fem", "NODES", "unsymmetric block=N degree=X seed=N", fem},
    {"geometric", "N", "unweighted degree=X seed=N", geometric},
    {"rmat", "SCALE", "weighted symmetric degree=X seed=N", rmat},
    {"random", "N", "density=X columns=N seed=N", uniform_random},
};

std::string_view name_of(std::string_view text) { return text.substr(0, text.find(':')); }

const Generator* find_generator(std::string_view name) {
  for (const Generator& generator : kGenerators) {
    if (generator.name == name) return &generator;
  }
  return nullptr;
}

// "seed=" of "seed=3", and all of a flag.
std::string_view key_of(std::string_view option) {
  const std::size_t equals = option.find('=');
  return equals == std::string_view::npos ? option : option.substr(0, equals + 1);
}

int parse_at_least(int least, std::string_view word, const std::string& what) {
  const std::int64_t number = parse_whole(word, what);
  if (number < least || number > kMaxCount)
    throw Error("the " + what + " must be from " + std::to_string(least) + " to " +
                std::to_string(kMaxCount));
  return static_cast<int>(number);
}

}  // namespace

bool looks_like_generator(std::string_view text) {
  const std::string_view name = name_of(text);
  return find_generator(name) || (name != text && name.find_first_of("/.") == std::string_view::npos);
}

void generate(std::string_view text, const Team& team, const Destination& into) {
  const std::string_view name = name_of(text);
  const Generator* const generator = find_generator(name);
  if (generator && name != text)
    return generator->make(Spec(text.substr(name.size() + 1), generator->options, into), team);
  std::string forms;
  for (const Generator& known : kGenerators)
    forms += " " + std::string(known.name) + ":" + std::string(known.size);
  throw Error("no such file or generator; the generators are" + forms);
}

Spec::Spec(std::string_view size_and_options, std::string_view known, const Destination& into) : into_(into) {
  const std::string_view size = size_and_options.substr(0, size_and_options.find(','));
  size_ = parse_at_least(1, size, "size");
  const std::vector<std::string_view> forms = split(known);
  for (const std::string_view option : split(size_and_options.substr(size.size()), ", ")) {
    const std::string_view key = key_of(option);
    if (std::none_of(forms.begin(), forms.end(), [&](std::string_view form) { return key_of(form) == key; }))
      throw Error("unknown option " + quote(option) + "; this generator takes: " + std::string(known));
    const std::string_view name = key.substr(0, key.find('='));
    if (!options_.emplace(name, option.substr(key.size())).second)
      throw Error("the option " + quote(name) + " is given twice");
  }
}

int Spec::whole(const std::string& name, int otherwise, int least) const {
  return flag(name) ? parse_at_least(least, options_.at(name), name) : otherwise;
}

double Spec::real(const std::string& name, double otherwise, int most) const {
  const double number = flag(name) ? parse_real(options_.at(name), name) : otherwise;
  if (number > 0 && number <= most) return number;
  throw Error("the " + name + " must be above 0 and at most " + std::to_string(most));
}

}  // namespace quartet::matrix
