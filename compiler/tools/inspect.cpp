#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/option_table.h"
#include "compiler/driver/options.h"
#include "compiler/pictures/spy.h"
#include "compiler/pictures/text.h"
#include "compiler/tools/subcommands.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/ScopedPrinter.h"
#include "quartet/matrix.h"
#include "quartet/openmp.h"
#include "runtime/formats/format.h"
#include "runtime/formats/hicamp/hicamp.h"
#include "runtime/matrix/product_view.h"
#include "runtime/matrix/structure.h"
#include "runtime/plans/choice.h"

namespace quartet::tools {
namespace {

namespace hicamp = formats::hicamp;

// A tree takes some 200 ns for each entry, and there are five for each degree.
constexpr int kMostEntriesAtAllDegrees = 500'000, kMostEntriesInTrees = 10'000'000;

struct Size {
  llvm::StringRef format;
  std::size_t bytes;
};

struct Findings {
  std::string name;
  Matrix matrix;
  matrix::Structure structure;
  std::vector<Size> sizes;  // csr first
  std::vector<hicamp::Footprint> trees;
  int threads = 1;
  detail::Choice choice;
};

bool is_tree(const formats::Format& format) {
  return std::ranges::any_of(hicamp::kSchemes,
                             [&](auto scheme) { return hicamp::format(scheme).name == format.name; });
}

std::span<const int> affordable_degrees(const Matrix& matrix) {
  if (matrix.entries() <= kMostEntriesAtAllDegrees) return hicamp::kDegrees;
  if (matrix.entries() <= kMostEntriesInTrees) return {&hicamp::kDefaultDegree, 1};
  return {};
}

Findings examine(const std::string& name, bool wants_all_trees) {
  const Team team = openmp_team();
  Findings findings;
  findings.name = name;
  findings.matrix = load_matrix(name, team);
  findings.structure = matrix::measure_structure(findings.matrix);
  const matrix::ProductView product(findings.matrix);
  const formats::MatrixView view = product.view();
  findings.sizes.push_back({"csr", matrix::csr_bytes(findings.matrix)});
  for (const formats::Format& format : formats::packed_formats()) {
    if (format.supports(view.semiring, view.scalar) && !is_tree(format))
      findings.sizes.push_back({format.name, format.pack(view, team)->bytes()});
  }
  findings.trees = hicamp::measure_footprints(
      view, team, wants_all_trees ? hicamp::kDegrees : affordable_degrees(findings.matrix));
  for (const hicamp::Footprint& tree : findings.trees) {
    if (tree.degree == hicamp::kDefaultDegree) findings.sizes.push_back({tree.format, tree.bytes});
  }
  findings.threads = team.threads();
  findings.choice = detail::choose_format(view, team.threads());
  return findings;
}

llvm::StringRef field_of(const Matrix& matrix) { return matrix.imag.empty() ? "real" : "complex"; }

// The HICAMP paper's equation 7. A matrix of zeros takes no lines, and is counted as taking one byte.
double compaction(const Findings& findings, std::size_t bytes) {
  return static_cast<double>(findings.sizes.front().bytes) /
         static_cast<double>(std::max<std::size_t>(bytes, 1));
}

void print_json(const Findings& findings, llvm::raw_ostream& out) {
  namespace json = llvm::json;
  const auto& [name, matrix, structure, sizes, trees, threads, choice] = findings;
  json::OStream stream(out);
  stream.objectBegin();
  stream.attribute("matrix", pictures::as_utf8(name));
  stream.attribute("rows", matrix.rows);
  stream.attribute("columns", matrix.columns);
  stream.attribute("entries", matrix.entries());
  // JSON cannot spell NaN or an infinity.
  stream.attribute("sum", std::isfinite(structure.sum) ? json::Value(structure.sum) : nullptr);
  stream.attribute("field", field_of(matrix));
  stream.attribute("symmetry", llvm::StringRef(structure.symmetry));
  stream.attribute("row_length", json::Object{{"min", structure.shortest_row},
                                              {"max", structure.longest_row},
                                              {"mean", structure.mean_row},
                                              {"deviation", structure.row_deviation}});
  stream.attribute("empty_rows", structure.empty_rows);
  stream.attribute("empty_columns", structure.empty_columns);
  stream.attribute("bandwidth",
                   json::Object{{"lower", structure.lower_bandwidth}, {"upper", structure.upper_bandwidth}});
  stream.attribute("stored_zeros", structure.stored_zeros);
  stream.attribute("duplicates", structure.duplicates);
  stream.attribute("distinct_values", structure.distinct_values);
  json::Object bytes;
  for (const Size& size : sizes) bytes[size.format] = size.bytes;
  stream.attribute("bytes", std::move(bytes));
  json::Array lines;
  for (const hicamp::Footprint& tree : trees) {
    lines.push_back(json::Object{{"format", llvm::StringRef(tree.format)},
                                 {"degree", tree.degree},
                                 {"bytes", tree.line_bytes},
                                 {"compaction", compaction(findings, tree.line_bytes)}});
  }
  stream.attribute("trees", std::move(lines));
  stream.attribute("auto", json::Object{{"format", llvm::StringRef(choice.name())},
                                        {"reason", choice.reason},
                                        {"threads", threads}});
  stream.objectEnd();
  out << "\n";
}

void print_sizes(const Findings& findings, llvm::raw_ostream& out) {
  constexpr const char* kColumns = "  {0,-10}{1,16:N} {2,11:F2} {3,9:P0} {4,11:F2}x\n";
  const double entries = std::max(findings.matrix.entries(), 1);
  const auto csr = static_cast<double>(findings.sizes.front().bytes);
  out << llvm::formatv("  {0,-10}{1,16}{2,12}{3,10}{4,13}\n", "format", "bytes", "per entry", "of csr",
                       "compaction");
  for (const auto& [format, bytes] : findings.sizes)
    out << llvm::formatv(kColumns, format, bytes, bytes / entries, bytes / csr, compaction(findings, bytes));
}

void print_trees(const Findings& findings, llvm::raw_ostream& out) {
  const std::span trees = findings.trees;
  const std::size_t degrees = trees.size() / hicamp::kSchemes.size();
  if (degrees > 0) {
    out << llvm::formatv("\n  {0,-10}", "lines only");
    for (const hicamp::Footprint& tree : trees.first(degrees))
      out << llvm::formatv("{0,26}", "degree " + std::to_string(tree.degree));
  }
  for (const hicamp::Footprint& tree : trees) {
    if (tree.degree == trees.front().degree) out << llvm::formatv("\n  {0,-10}", tree.format);
    out << llvm::formatv("{0,16:N} {1,8:F2}x", tree.line_bytes, compaction(findings, tree.line_bytes));
  }
  if (degrees < hicamp::kDegrees.size())
    out << "\n  For a matrix this large, only --all-trees measures the HICAMP formats at every degree.";
  out << "\n";
}

void print_text(const Findings& findings, llvm::raw_ostream& out) {
  using llvm::formatv;
  const auto& [name, matrix, structure, sizes, trees, threads, choice] = findings;
  const auto line = [&](const char* label, const std::string& text) {
    out << formatv("  {0,-13}{1}\n", label, text);
  };
  out << pictures::printable(name) << "\n";
  line("shape",
       formatv("{0:N} x {1:N}, {2}, {3}", matrix.rows, matrix.columns, field_of(matrix), structure.symmetry));
  line("entries", formatv("{0:N} (stored zeros {1:N}, duplicates {2:N})", matrix.entries(),
                          structure.stored_zeros, structure.duplicates));
  line("row length", formatv("{0:N} to {1:N}, mean {2:F1}, deviation {3:F1}", structure.shortest_row,
                             structure.longest_row, structure.mean_row, structure.row_deviation));
  line("empty", formatv("rows {0:N}, columns {1:N}", structure.empty_rows, structure.empty_columns));
  line("bandwidth", formatv("{0:N} below the diagonal, {1:N} above", structure.lower_bandwidth,
                            structure.upper_bandwidth));
  line("values", formatv("{0}{1:N} distinct, sum {2}", structure.distinct_values ? "" : "over ",
                         structure.distinct_values.value_or(matrix::kMaxDistinctValues),
                         llvm::to_string(llvm::format("%.10g", structure.sum))));
  out << "\n" << pictures::spy_text(matrix) << "\n";
  print_sizes(findings, out);
  print_trees(findings, out);
  out << formatv("\n  auto chooses {0} for a repeated product on {1}:\n  {2}\n", choice.name(),
                 pictures::counted(threads, "thread"), choice.reason);
}

std::string draw(const Findings& findings, const compiler::Mapping& mapping) {
  if (!mapping.is_given()) return pictures::spy_svg(findings.matrix, findings.name);
  const pictures::Owners owners = pictures::find_owners(findings.matrix, mapping, findings.threads);
  return pictures::spy_svg(findings.matrix, findings.name, &owners);
}

}  // namespace

driver::OptionSet inspect_options() { return {kOptionTable}; }

int inspect(const driver::CommandLine& line, const driver::Words& /*flags*/) {
  const std::string matrix = line.others.front(), picture = line.last(OPT_svg);
  compiler::Mapping mapping;
  if (line.has(OPT_distribute))
    mapping.distribute.arguments = driver::parse_distribution(line.last(OPT_distribute));
  if (line.has(OPT_onto)) mapping.onto.arguments = driver::parse_mesh(line.last(OPT_onto));
  if (!picture.empty()) {
    driver::require_different(matrix, picture);
    driver::require_writable(picture);
  } else if (mapping.is_given()) {
    throw driver::Failure("--distribute and --onto colour the spy plot of --svg=FILE, which is missing");
  }
  const Findings findings = examine(matrix, line.has(OPT_all_trees));
  if (!picture.empty()) driver::write_atomically(picture, draw(findings, mapping));
  if (picture == "-") return 0;

  std::string text;
  llvm::raw_string_ostream out(text);
  (line.has(OPT_json) ? print_json : print_text)(findings, out);
  driver::write_file("-", text);
  return 0;
}

}  // namespace quartet::tools
