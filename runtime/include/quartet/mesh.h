// What generated code calls to run a forall on a mesh of processors.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quartet/combine.h"
#include "quartet/description.h"
#include "quartet/distribution.h"
#include "quartet/inspector.h"
#include "quartet/local.h"
#include "quartet/semiring.h"

namespace quartet {

// What an enumeration is called with. For the user's statements it is also a strip, indexed by global row.
struct Processor {
  const LocalRows& rows;
  Section section;
  // Its own block, or those of a mesh row whose processors take turns at each row.
  const LocalBlock* first_block;
  const LocalBlock* end_block;

  // Of a product: the source aligned with the local columns, and the results aligned with the local rows.
  const void* source;
  void* results;

  const QuartetRows& loop_rows;
  int own_part;
  long first_ordinal = 0;  // of those rows in the user's loop
  long lowest_column = 0;  // from which Column counts for the user's statements, whose vectors are their own

  const LocalBlock* begin() const { return first_block; }
  const LocalBlock* end() const { return end_block; }

  int part() const { return own_part; }
  long ordinal(long row) const { return first_ordinal + (row - loop_rows.first) / loop_rows.step; }
  template <class T, class Step>
  static T counter(long row, Step /*step*/) {
    return static_cast<T>(row);
  }
  // For results that depend on the order of rows: each row is a part of its own.
  Processor at_row(long row) const {
    Processor alone = *this;
    alone.own_part = static_cast<int>(ordinal(row) - first_ordinal);
    return alone;
  }
};

// Attaches a distribution and an enumeration to a forall. Lambdas given to it must outlive the run.
class OnMesh {
 public:
  OnMesh(QuartetLoop& loop, const Distribution& wanted, Enumeration method)
      : distribution(wanted), enumeration(method) {
    detail::check_distribution(wanted, loop.site->file, loop.site->line);
    loop.mesh = this;
  }
  OnMesh(const OnMesh&) = delete;
  OnMesh& operator=(const OnMesh&) = delete;

  // `list(row, visitor)` reports the column of each iteration of the entry loop, and any value that Data is
  // to hold. A product's inspector does that.
  template <class List>
  void list_entries(const List& list) {
    entries.context = &list;
    entries.entries = detail::call_inspector<List, detail::EntryVisitor>;
  }

  // `code(processor)` computes a product's partial results, or else runs the user's statements.
  template <class Code>
  void enumerate(const Code& code) {
    code_ = &code;
    call_ = [](const void* object, const Processor& processor) {
      (*static_cast<const Code*>(object))(processor);
    };
  }
  void run(const Processor& processor) const { call_(code_, processor); }

  Distribution distribution;
  Enumeration enumeration;
  Section section;
  QuartetInspector entries = {};
  Scalar scalar = Scalar::float64;    // of those values
  bool numbers_iterations = false;    // Data holds those numbers instead
  bool splits_entries = false;        // a row's entries may have several owners
  bool is_column_compressed = false;  // BCS: the outer loop runs over the matrix's columns
  bool needs_no_turns = false;        // its only effects are inside the entry loop
  bool interchanges_entries = false;  // with a dense loop
  bool has_part_for_each_row = false;

 private:
  const void* code_ = nullptr;
  void (*call_)(const void* code, const Processor& processor) = nullptr;
};

}  // namespace quartet
