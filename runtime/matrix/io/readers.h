// For each file format, how it is recognised and how it is read.
#pragma once

#include "runtime/matrix/io/listing.h"
#include "runtime/matrix/io/sample.h"
#include "runtime/matrix/io/text_file.h"

namespace quartet::matrix {

struct Reading {
  InputFile& bytes;
  TextFile& text;  // of the same bytes
  const Team& team;
  const Window& window;
};

// A reader is given only what its test accepts. It allocates for what it has read, never for what a header
// promises. An Error with no line is about the last line read.
bool is_matrix_market(const Sample& sample);
Listing read_matrix_market(const Reading& reading);

bool is_harwell_boeing(const Sample& sample);
Listing read_harwell_boeing(const Reading& reading);

bool is_dimacs(const Sample& sample);
Listing read_dimacs(const Reading& reading);

bool is_metis(const Sample& sample);
Listing read_metis(const Reading& reading);

bool is_konect(const Sample& sample);
bool is_edge_list(const Sample& sample);
Listing read_edge_list(const Reading& reading);

bool is_petsc(const Sample& sample);
Listing read_petsc(const Reading& reading);

bool is_matlab(const Sample& sample);
Listing read_matlab(const Reading& reading);

// Its matrix is all the members of an archive, of which this is the name of one.
bool is_scipy_array(std::string_view member);
Listing read_scipy(const Reading& reading);

// If it is in a known format that is not read: what that is, and what to do. Otherwise empty.
std::string describe_foreign(const Sample& sample);

}  // namespace quartet::matrix
