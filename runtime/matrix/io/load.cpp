#include "runtime/matrix/io/load.h"

#include <filesystem>
#include <new>

#include "runtime/matrix/error.h"
#include "runtime/matrix/generators/generators.h"
#include "runtime/matrix/io/listing.h"
#include "runtime/simd/float_modes.h"

namespace quartet {
namespace matrix {
namespace {

Listing parse(TextFile& file, const Window& window, const Team& team) {
  const std::string_view head = file.peek();
  if (head.empty()) throw Error("the file is empty");
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF"))
    throw Error("the file is UTF-16, but matrix files are ASCII: save it as ASCII or UTF-8");
  const std::size_t first = head.find_first_not_of(" \t\r\n");
  const bool has_banner = first != std::string_view::npos && head[first] == '%';
  return has_banner ? read_matrix_market(file, team, window) : read_harwell_boeing(file, window);
}

Listing read_listing(TextFile& file, const Window& window, const Team& team) {
  Listing listing;
  try {
    listing = parse(file, window, team);
  } catch (const Error& error) {
    file.verify();  // damage may first show as nonsense
    throw Error(error.what(), error.line > 0 ? error.line : file.line());
  }
  file.verify();
  return listing;
}

bool exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

}  // namespace

void load(const std::string& spec, const Team& team, const Destination& into) {
  const simd::ScopedFloatModes usual{simd::FloatModes()};
  if (spec.empty()) throw Error("the name of the matrix is empty");
  std::string name = spec;
  try {
    if (looks_like_generator(spec) && !exists(spec)) return generate(spec, team, into);
    TextFile file(spec);
    if (!file.member().empty()) name += "(" + file.member() + ")";
    to_matrix(read_listing(file, into.window, team), team, into.matrix);
  } catch (const Error& error) {
    throw Error(name + (error.line > 0 ? ":" + std::to_string(error.line) : "") + ": " + error.what());
  } catch (const std::bad_alloc&) {
    throw Error(name + ": not enough memory for this matrix");
  }
}

}  // namespace matrix

const char* detail::read_matrix(const char* spec, const Team& team, const MatrixRef& into) {
  return matrix::error_of([&] { matrix::load(spec, team, matrix::Destination(into)); });
}

}  // namespace quartet
