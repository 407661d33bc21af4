#include "runtime/matrix/io/recognise.h"

#include <algorithm>
#include <filesystem>

#include "runtime/matrix/error.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

struct FileFormat {
  bool (*matches)(const Sample&);
  Listing (*read)(const Reading&);
  // For one with no signature, whose errors would puzzle the owner of a file that only resembles it.
  const char* taken_for = nullptr;
};

// The first that matches counts. A foreign format has no reader.
constexpr FileFormat kFormats[] = {
    {[](const Sample& sample) { return is_scipy_array(sample.member); }, read_scipy},
    {is_petsc, read_petsc},
    {is_matlab, read_matlab},
    {is_matrix_market, read_matrix_market},
    {is_harwell_boeing, read_harwell_boeing},
    {[](const Sample& sample) { return !describe_foreign(sample).empty(); }, nullptr},
    {[](const Sample& sample) { return sample.has_suffix(".mtx"); }, read_matrix_market},
    {is_dimacs, read_dimacs},
    {is_metis, read_metis, "a METIS graph"},
    {is_edge_list, read_edge_list, "an edge list"},
};

// Null if it cannot be read.
const FileFormat* format_of(const Sample& sample) {
  const auto* found =
      std::ranges::find_if(kFormats, [&](const FileFormat& each) { return each.matches(sample); });
  return found != std::end(kFormats) && found->read ? found : nullptr;
}

[[noreturn]] void refuse(const Sample& sample) {
  if (const std::string foreign = describe_foreign(sample); !foreign.empty())
    throw Error("the file is " + foreign);
  throw Error(
      "not a matrix file: expected Matrix Market, Harwell-Boeing, METIS, DIMACS, an edge list of numbered "
      "vertices, MATLAB's .mat, SciPy's .npz or PETSc's binary format",
      1);
}

bool is_named_after_folder(const std::filesystem::path& member) {
  const std::filesystem::path extension = member.extension();
  return member.stem() == member.parent_path().filename() && (extension == ".mtx" || extension == ".rb");
}

}  // namespace

void find_matrix(InputFile& file) {
  constexpr int kMostNamed = 5;
  int members = 0, matrices = 0, chosen = 0;
  std::string names, foreign;
  for (; file.next_member(); ++members) {
    if (file.member().empty() || is_named_after_folder(file.member()) || is_scipy_array(file.member()))
      return;
    const Sample sample(file);
    if (format_of(sample)) {
      chosen = members;
      if (++matrices <= kMostNamed) names += (names.empty() ? "" : ", ") + quote(file.member());
    } else if (const std::string what = describe_foreign(sample); foreign.empty() && !what.empty()) {
      foreign = "; " + quote(file.member()) + " is " + what;
    }
  }
  file.verify();
  if (members == 0) throw Error("the file is empty");
  if (matrices > 1)
    throw Error("the archive holds " + std::to_string(matrices) + " matrices (" + names +
                (matrices > kMostNamed ? ", ..." : "") + "): extract the one you want");
  if (matrices == 0 && members > 1)
    throw Error("none of the archive's " + std::to_string(members) + " files is a matrix that can be read" +
                foreign);
  file.return_to_member(chosen);
}

Listing read_listing(InputFile& file, const Team& team, const Window& window) {
  TextFile text(file);
  const FileFormat* format = nullptr;
  Listing listing;
  try {
    const Sample sample(file);
    if (sample.lines.empty()) throw Error("the file is empty");
    format = format_of(sample);
    if (!format) refuse(sample);
    listing = format->read({file, text, team, window});
  } catch (const Error& error) {
    file.verify();  // damage may first show as nonsense
    const std::string guess =
        format && format->taken_for ? std::string(" (read as ") + format->taken_for + ")" : "";
    throw Error(error.what() + guess, error.line > 0 ? error.line : text.line());
  }
  file.verify();
  return listing;
}

}  // namespace quartet::matrix
