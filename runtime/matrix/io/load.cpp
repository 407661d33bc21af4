#include "runtime/matrix/io/load.h"

#include <filesystem>
#include <new>

#include "runtime/matrix/error.h"
#include "runtime/matrix/generators/generators.h"
#include "runtime/matrix/io/recognise.h"
#include "runtime/simd/float_modes.h"

namespace quartet {
namespace matrix {
namespace {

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
    InputFile file(spec);
    find_matrix(file);
    if (!file.member().empty() && !is_scipy_array(file.member())) name += "(" + file.member() + ")";
    to_matrix(read_listing(file, team, into.window), team, into.matrix);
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
