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

Fields fields_of(const Result& result, std::size_t rank) {
  const Variant& variant = result.variant;
  const auto figure = [&](auto Figures::* field) {
    return result.figures ? json::Value((*result.figures).*field) : json::Value(nullptr);
  };
  return {{"rank", result.figures ? json::Value(rank) : json::Value(nullptr)},
          {"variant", variant.name()},
          {"status", name_of(result.status)},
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
          {"note", as_utf8(result.note)}};
}

void write_ranking(json::OStream& stream, const Ranking& ranking) {
  if (!ranking.input.name.empty()) {
    stream.attribute("matrix", as_utf8(ranking.input.name));
    stream.attribute("rows", ranking.input.rows);
    stream.attribute("columns", ranking.input.columns);
    stream.attribute("entries", ranking.input.entries);
  }
  stream.attribute("error", ranking.error.empty() ? json::Value(nullptr) : as_utf8(ranking.error));
  stream.attribute("runs", ranking.steps);
  stream.attributeArray("variants", [&] {
    std::size_t rank = 0;
    for (const Result& result : ranking.results)
      stream.object([&] {
        for (const auto& [key, value] : fields_of(result, ++rank)) stream.attribute(key, value);
      });
  });
  json::Array advice;
  for (const auto& [place, directive] : ranking.advice)
    advice.push_back(
        json::Object{{"file", as_utf8(place.file)}, {"line", place.line}, {"directive", directive}});
  stream.attribute("advice", std::move(advice));
  stream.attribute("too_noisy", ranking.is_too_noisy);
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

std::string as_json(const Words& sources, const std::vector<Ranking>& all) {
  std::string text;
  llvm::raw_string_ostream out(text);
  json::OStream stream(out, /*IndentSize=*/2);
  stream.object([&] {
    stream.attribute("version", driver::version());
    stream.attributeArray("sources", [&] {
      for (const std::string& source : sources) stream.value(as_utf8(source));
    });
    stream.attributeArray("matrices", [&] {
      for (const Ranking& ranking : all) stream.object([&] { write_ranking(stream, ranking); });
    });
  });
  return text + "\n";
}

std::string as_csv(const std::vector<Ranking>& all) {
  std::string text = "matrix";
  for (const auto& [key, value] : fields_of(Result(), 0)) text += "," + key.str();
  text += "\n";
  for (const Ranking& ranking : all) {
    std::size_t rank = 0;
    for (const Result& result : ranking.results) {
      text += csv_cell(as_utf8(ranking.input.name));
      for (const auto& [key, value] : fields_of(result, ++rank)) text += "," + csv_cell(value);
      text += "\n";
    }
  }
  return text;
}

}  // namespace quartet::compare
