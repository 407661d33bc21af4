#include <filesystem>
#include <new>

#include "quartet/matrix.h"
#include "runtime/matrix/fault.h"
#include "runtime/matrix/generators/generators.h"
#include "runtime/matrix/listing.h"

namespace quartet {
namespace matrix {
namespace {

Listing read_listing(TextFile& file, Window window, const Team& team) {
  const std::string_view head = file.peek();
  if (head.empty()) throw Fault("the file is empty");
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF"))
    throw Fault("the file is UTF-16, but matrix files are ASCII: save it as ASCII or UTF-8");
  const std::size_t first = head.find_first_not_of(" \t\r\n");
  try {
    if (first != std::string_view::npos && head[first] == '%') return read_matrix_market(file, team, window);
    Listing listing = read_harwell_boeing(file, window);
    file.skip_rest();
    return listing;
  } catch (const Fault& fault) {
    throw Fault(fault.what(), fault.line > 0 ? fault.line : file.line());
  }
}

bool exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

}  // namespace

Matrix load(const std::string& spec, Window window, const Team& team) {
  if (spec.empty()) throw MatrixError("the name of the matrix is empty");
  std::string name = spec;
  try {
    if (looks_like_generator(spec) && !exists(spec)) return generate(spec, window, team);
    TextFile file(spec);
    if (!file.member().empty()) name += "(" + file.member() + ")";
    return to_matrix(read_listing(file, window, team), team);
  } catch (const Fault& fault) {
    throw MatrixError(name + (fault.line > 0 ? ":" + std::to_string(fault.line) : "") + ": " + fault.what());
  } catch (const std::bad_alloc&) {
    throw MatrixError(name + ": not enough memory for this matrix");
  }
}

}  // namespace matrix

Matrix load_matrix(const std::string& spec, const Team& team) { return matrix::load(spec, {}, team); }

}  // namespace quartet
