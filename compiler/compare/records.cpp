#include "compiler/compare/records.h"

#include "compiler/driver/installation.h"
#include "compiler/pictures/text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace quartet::compare {
namespace {

namespace json = llvm::json;
using pictures::as_utf8;
using Fields = std::vector<std::pair<llvm::StringRef, json::Value>>;

json::Value or_auto(const std::string& name) { return name.empty() ? "auto" : name; }

Fields fields_of(const Standing& standing, std::size_t rank) {
  const Variant& variant = standing.runner.variant;
  const auto figure = [&](auto Figures::* field) {
    return standing.figures ? json::Value((*standing.figures).*field) : json::Value(nullptr);
  };
  return {{"rank", standing.figures ? json::Value(rank) : json::Value(nullptr)},
          {"variant", variant.name()},
          {"status", name_of(standing.runner.status)},
          {"format", variant.is_original ? "original" : or_auto(variant.strategy.format)},
          {"enumeration", or_auto(variant.strategy.enumeration)},
          {"distribution", or_auto(variant.strategy.distribution)},
          {"mesh", or_auto(variant.strategy.mesh)},
          {"target", variant.hardware.offload.empty() ? "host" : "device"},
          {"threads", variant.hardware.threads},
          {"ranks", variant.hardware.ranks},
          {"seconds", figure(&Figures::seconds)},
          {"min_seconds", figure(&Figures::fastest)},
          {"max_seconds", figure(&Figures::slowest)},
          {"execution_seconds", figure(&Figures::execution_seconds)},
          {"speed_up", figure(&Figures::speed_up)},
          {"gflops", figure(&Figures::gigaflops)},
          {"gigabytes_per_second", figure(&Figures::gigabytes_a_second)},
          {"bytes", figure(&Figures::bytes)},
          {"pack_seconds", figure(&Figures::pack_seconds)},
          {"break_even_runs", figure(&Figures::steps_to_break_even)},
          {"note", as_utf8(standing.runner.note)}};
}

void write_standings(json::OStream& stream, const Standings& standings) {
  const Race& race = standings.race;
  if (!race.subject.name.empty()) {
    stream.attribute("matrix", as_utf8(race.subject.name));
    stream.attribute("rows", race.subject.rows);
    stream.attribute("columns", race.subject.columns);
    stream.attribute("entries", race.subject.entries);
  }
  stream.attribute("error", race.error.empty() ? json::Value(nullptr) : as_utf8(race.error));
  stream.attribute("runs", standings.steps);
  stream.attributeArray("variants", [&] {
    std::size_t rank = 0;
    for (const Standing& standing : standings.list)
      stream.object([&] {
        for (const auto& [key, value] : fields_of(standing, ++rank)) stream.attribute(key, value);
      });
  });
  json::Array advice;
  for (const auto& [place, directive] : standings.advice)
    advice.push_back(
        json::Object{{"file", as_utf8(place.file)}, {"line", place.line}, {"directive", directive}});
  stream.attribute("advice", std::move(advice));
}

// A spreadsheet would run a text that starts like a formula, unless an apostrophe comes first.
std::string csv_cell(const json::Value& value) {
  if (value.getAsNull()) return "";
  const std::optional<llvm::StringRef> text = value.getAsString();
  if (!text) return llvm::formatv("{0}", value);
  const bool is_like_formula = text->ltrim(' ').find_first_of("=+-@\t\r\n") == 0;
  return (is_like_formula ? "\"'" : "\"") + llvm::join(llvm::split(*text, '"'), "\"\"") + "\"";
}

}  // namespace

std::string as_json(const driver::Words& sources, const std::vector<Standings>& all) {
  std::string text;
  llvm::raw_string_ostream out(text);
  json::OStream stream(out, /*IndentSize=*/2);
  stream.object([&] {
    stream.attribute("version", driver::version());
    stream.attributeArray("sources", [&] {
      for (const std::string& source : sources) stream.value(as_utf8(source));
    });
    stream.attributeArray("matrices", [&] {
      for (const Standings& standings : all) stream.object([&] { write_standings(stream, standings); });
    });
  });
  return text + "\n";
}

std::string as_csv(const std::vector<Standings>& all) {
  std::string text = "matrix";
  for (const auto& [key, value] : fields_of(Standing(), 0)) text += "," + key.str();
  text += "\n";
  for (const Standings& standings : all) {
    std::size_t rank = 0;
    for (const Standing& standing : standings.list) {
      text += csv_cell(as_utf8(standings.race.subject.name));
      for (const auto& [key, value] : fields_of(standing, ++rank)) text += "," + csv_cell(value);
      text += "\n";
    }
  }
  return text;
}

}  // namespace quartet::compare
