// Formats that people bring, and that are not read.
#include <algorithm>

#include "runtime/matrix/io/readers.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

using namespace std::string_view_literals;

struct Foreign {
  std::string_view start;
  const char* what;
  const char* remedy;
};

constexpr const char* kFromTriplets =
    "load it, and write an edge list by [i, j, v] = find(A); dlmwrite('A.csv', [i j v], 'precision', 17)";
constexpr const char* kFromPython = "load it in Python, and save the matrix by scipy.io.mmwrite";
constexpr const char* kFromGraph =
    "load it with NetworkX or igraph, and save an edge list of numbered vertices";
constexpr const char* kFromTable = "save its source, target and weight columns as CSV";
constexpr const char* kExtract = "extract the matrix first";
constexpr const char* kRecode = "save it as ASCII or UTF-8";
constexpr const char* kDownload = "download the matrix itself";

constexpr Foreign kByBytes[] = {
    {"\xFF\xFE", "UTF-16 text", kRecode},
    {"\xFE\xFF", "UTF-16 text", kRecode},
    {"Octave-1-", "an Octave binary file", kFromTriplets},
    {"# Created by Octave", "an Octave text file", kFromTriplets},
    {"\x89HDF", "an HDF5 file", kFromPython},
    {"\x93NUMPY", "a dense NumPy array", kFromPython},
    {"\x80\x02", "a Python pickle", kFromPython},
    {"\x80\x03", "a Python pickle", kFromPython},
    {"\x80\x04", "a Python pickle", kFromPython},
    {"\x80\x05", "a Python pickle", kFromPython},
    {"X\n\0\0\0"sv, "an R .rds file", "load it in R, and save the matrix by Matrix::writeMM"},
    {"RDX", "an R .RData file", "load it in R, and save the matrix by Matrix::writeMM"},
    {"PAR1", "a Parquet table", kFromTable},
    {"\xD0\xCF\x11\xE0", "an Excel workbook", kFromTable},
    {"7z\xBC\xAF", "a 7-Zip archive", kExtract},
    {"Rar!", "a RAR archive", kExtract},
    // These two are seen only inside another archive.
    {"PK\3\4", "a zip or .npz archive", kExtract},
    {"\x1F\x8B", "compressed again", kExtract},
};

// By the first line that is no comment, in lower case.
constexpr Foreign kByText[] = {
    {"<!doctype html", "a web page", kDownload},
    {"<html", "a web page", kDownload},
    {"version https://git-lfs", "a Git LFS pointer", "fetch the matrix by git lfs pull"},
    {"<?xml", "XML, such as GraphML or GEXF", kFromGraph},
    {"<graphml", "GraphML", kFromGraph},
    {"graph [", "a GML graph", kFromGraph},
    {"creator \"", "a GML graph", kFromGraph},
    {"*vertices", "a Pajek network", kFromGraph},
    {"*network", "a Pajek network", kFromGraph},
    {"digraph ", "a Graphviz graph", kFromGraph},
    {"graph {", "a Graphviz graph", kFromGraph},
    {"strict ", "a Graphviz graph", kFromGraph},
    {"mat object:", "PETSc's text output", "write it with a binary viewer, as -mat_view binary:FILE does"},
    {"zzz = zeros", "a MATLAB script from PETSc",
     "write it with a binary viewer, as -mat_view binary:FILE does"},
};

}  // namespace

std::string describe_foreign(const Sample& sample) {
  const auto describe = [](const Foreign& format) { return format.what + std::string(": ") + format.remedy; };
  if (sample.member == "[Content_Types].xml" || sample.member.starts_with("docProps/") ||
      sample.member == "mimetype")
    return describe({"", "part of a spreadsheet", kFromTable});
  for (const Foreign& format : kByBytes)
    if (sample.bytes.starts_with(format.start)) return describe(format);
  const std::span<const std::string_view> body = sample.body("%#");
  const std::string first = body.empty() ? "" : lower_case(trim(body.front()));
  for (const Foreign& format : kByText)
    if (first.starts_with(format.start)) return describe(format);
  return {};
}

}  // namespace quartet::matrix
