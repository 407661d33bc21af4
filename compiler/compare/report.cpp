#include "compiler/compare/report.h"

#include <filesystem>

#include "compiler/driver/files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

namespace quartet::compare {
namespace {

ReportLine read_line(const llvm::json::Object& object) {
  const auto text = [&](const char* key) { return object.getString(key).value_or("").str(); };
  const auto number = [&](const char* key) { return object.getNumber(key).value_or(0); };
  return {.place = {text("file"), static_cast<int>(number("line"))},
          .format = text("format"),
          .enumeration = text("enumeration"),
          .distribution = text("distribution"),
          .target = text("target"),
          .reason = text("reason"),
          .runs = number("runs"),
          .packs = number("packs"),
          .refreshes = number("refreshes"),
          .ranks = number("ranks"),
          .bytes = number("bytes"),
          .pack_seconds = number("pack_seconds"),
          .transfer_seconds = number("transfer_seconds"),
          .run_seconds = number("run_seconds"),
          .operations = number("operations"),
          .matrix_bytes = number("matrix_bytes"),
          .vector_bytes = number("vector_bytes")};
}

}  // namespace

Report take_report(const std::string& path) {
  if (!std::filesystem::exists(path)) return {};
  const std::string text = driver::read_file(path);
  std::filesystem::remove(path);
  Report report;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    // A run that was stopped may have written part of a line.
    const std::optional<llvm::json::Value> value = llvm::expectedToOptional(llvm::json::parse(line));
    if (value && value->getAsObject() != nullptr) report.push_back(read_line(*value->getAsObject()));
  }
  return report;
}

Report lines_at(const Report& report, const Place& place) {
  Report lines = report;
  std::erase_if(lines, [&](const ReportLine& line) { return line.place != place; });
  return lines;
}

double total(const Report& report, double ReportLine::* field) {
  double sum = 0;
  for (const ReportLine& line : report) sum += line.*field;
  return sum;
}

}  // namespace quartet::compare
