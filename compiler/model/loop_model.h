// The loop model: what a forall does, in the words that strategies are chosen and emitted in.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/model/matrix.h"
#include "compiler/model/speculation.h"
#include "compiler/source/diagnostics.h"
#include "compiler/source/tokens.h"
#include "quartet/description.h"
#include "quartet/strategy.h"

namespace quartet::compiler {

// Ways of combining values that may be reordered. The runtime has a tag for each.
enum class Combine : std::uint8_t {
  sum,
  product,
  min,  // ignores NaN terms; the first of equals wins
  max,
  latest_min,  // a NaN term resets it; the last of equals wins
  latest_max,
  number_min,  // std::fmin
  number_max,
  bit_and,
  bit_or,
  bit_xor,
  logical_and,
  logical_or,
  compensated_sum,  // Kahan's or Neumaier's
  compensation,     // its rounding error
};

// A sum that stands for sum + sign * error.
struct Compensated {
  const Variable* error = nullptr;
  int sign = 0;
  bool feeds_back = false;  // each term takes up the error of the one before
};

// A variable that moves on by the same amount in every row.
struct Advancing {
  const Variable* variable = nullptr;
  Term step = nullptr;
  bool is_counter = false;  // its value is the row counter's
  bool is_kept = false;
  // Of a class other than a contiguous iterator: the member that takes the steps.
  const Type* member = nullptr;
  std::int64_t member_offset = 0;
};

// A variable that every row assigns before it reads it.
struct Private {
  const Variable* variable = nullptr;
  bool needs_copy = false;                      // parts of it are only read
  bool is_kept = false;                         // its last value is read after the loop
  std::vector<clang::SourceRange> assignments;  // given if some rows skip them all
};

// A location that rows only combine into.
struct Reduction {
  Combine combine = Combine::sum;
  Term address = nullptr;
  const Variable* variable = nullptr;       // if a private variable of that name can stand in for it
  std::vector<clang::SourceRange> lvalues;  // otherwise, the text to replace
  std::vector<clang::SourceRange> assignments;
  Compensated compensated = {};  // its error's reduction comes before it
};

// An array into whose elements any row may combine.
struct Scatter {
  Combine combine = Combine::sum;
  Term base = nullptr;
  std::vector<clang::SourceRange> lvalues;
  int array = 0;
};

// One entry of the matrix that a product multiplies by. Transposed, it adds to element `target`.
struct Entry {
  Context context;
  Term target = nullptr;
  Term column = nullptr;
  Term value = nullptr;  // null if the source stands alone
  // With no column it is no term, but a *pick*: a value of the matrix that a sweep's row takes, as
  // Gauss-Seidel does the diagonal. The entry loop assigns it to a variable, or the row reads it by some
  // texts.
  const Variable* picked = nullptr;
  std::vector<clang::SourceRange> lvalues = {};
  std::vector<Term> more_values = {};  // only in a general product
};

// The arrays of a plain CSR matrix: row i's entries are those from *starts - base up to *ends - base.
struct CsrArrays {
  Term starts = nullptr;
  Term ends = nullptr;
  Term columns = nullptr;
  Term values = nullptr;
  Term base = nullptr;
  Term column = nullptr;    // as the entry loop reads it
  Term position = nullptr;  // its index
  // The product takes every entry with its stored value; otherwise they only bound the loop.
  bool gives_terms = false;
  // If the inspector would touch nothing but these arrays and the source, and the library has one for their
  // types: the array of the row bounds.
  std::optional<int> plain_bounds = {};
  bool is_negated = false;
  Term premise = nullptr;  // unless it holds, the loop reads no column
};

// A symbol of a general term, and what it stands for.
struct Binding {
  Term symbol = nullptr, value = nullptr;
};

// One result of a general product's entry loop.
struct Total {
  Semiring semiring = Semiring::plus_times;  // only its way of combining counts
  Term address = nullptr;                    // a cell, or an element of the row's own
  Term term = nullptr;                       // what an entry adds, in symbols, with no branch and no load
};

// The loop's own terms, in the parts that quartet/general_product.h describes.
struct GeneralTerm {
  std::vector<Total> totals;
  std::vector<Binding> values, of_row, of_entry;
  std::vector<Binding> locals;  // parts that are used twice, each after those that it uses
  Term math = nullptr;
  std::vector<const Type*> roots;
  int loads = 0, operations = 0, branches = 0;  // of the user's loop, for each entry
  bool skips_reads = false;                     // by conditions that the inspector disregards
};

// Work that a kernel can do: combining value (x) source(column) over the entries. What depends only on the
// matrix is in the values and in the entries' guards; what depends only on the column is in the source.
struct Product {
  Semiring semiring = Semiring::plus_times;
  const Type* scalar = nullptr;
  std::vector<Entry> entries;
  Term column_symbol = nullptr;
  Term source = nullptr;          // in terms of column_symbol
  Term source_pointer = nullptr;  // if the source is just an array

  // A gather replaces one entry loop, whose result goes to a variable or to an element.
  int loop = kNoLoop;
  Combine combine = Combine::sum;
  const Variable* accumulator = nullptr;
  clang::SourceRange accumulator_text;
  bool is_offered = false;  // to a loop in another function, as the result cannot stand in for a whole call
  bool writes_source_early = false;  // as in `x[i] -= val[j] * x[col[j]]`
  Term output = nullptr;             // the address that each row stores its sum at, if that is all it does
  // A transposed product replaces the whole forall.
  Term target = nullptr;
  // A general product is a gather with no semiring. Its source only lists what the terms read.
  std::optional<GeneralTerm> general = {};

  const Entry* pick() const { return entries.back().column ? nullptr : &entries.back(); }
};

// A dense block whose rows each hold their elements side by side.
struct DenseBlock {
  Term base = nullptr;     // the address of row 0
  Term spacing = nullptr;  // in elements
};

// All that the forall does, for each row of the CSR arrays and each of `width` columns k:
//   output[row][k] = alpha * (sum of scale * value * source[column][k]) + beta * addend[row][k]
// A null factor is 1. The addend may be missing, or be the output.
struct DenseProduct {
  Term width = nullptr;
  DenseBlock source, output, addend;
  Term source_element = nullptr;  // its address, as the loop reads it
  Term scale = nullptr, alpha = nullptr, beta = nullptr;
  bool is_subtracted = false;  // each term of the sum
  bool starts_at_zero = false;
  bool skips_empty_rows = true;
};

// The loops inside an entry loop that run along dense vectors or blocks.
struct Features {
  struct Sum {
    ItemRange loop;
    const Variable* total = nullptr;
  };
  // A loop along the row of a block that an entry's column picks, which can be fetched ahead.
  struct Gather {
    ItemRange loop;
    int entry_loop = kNoLoop;
    Term first = nullptr, count = nullptr;  // of the elements
  };
  std::optional<Gather> gather;
  Term width = nullptr;   // the trips of the first that has no constant number
  std::vector<Sum> sums;  // those that no compiler would vectorise unasked
};

// The entry loop, as a distribution needs to know it. That of a gather has only its section.
struct Nest {
  int loop = kNoLoop;
  Term loff = nullptr, roff = nullptr, stride = nullptr;
  Guard guard = {};  // under which a row reaches the loop
  Term column = nullptr;
  Term value = nullptr;                   // that each iteration reads, if it is wanted
  Guard value_guard = {};                 // the same for all entries
  std::vector<Advancing> advancing = {};  // what its header moves on
  std::string fixed_order = {};           // if not empty, why a row's entries must keep their order
};

// Only under --mpi. quartet/description.h says what the flags mean.
struct ArrayOnRanks {
  bool is_unsure = false, is_exact = false, is_floating = false, is_source_element = false;
  bool is_uncompared = false, is_also_strided = false;
  std::int64_t element_bytes = 0;
  Term container = nullptr;  // of a strided access
  Term condition = nullptr;  // on the counter alone: rows that fail it skip such an access. May be null
};

// Memory that the dependence test or the fingerprint must know of.
struct Array {
  quartet::Access::Kind kind = quartet::Access::Kind::indirect;
  quartet::Use use = quartet::Use::read;
  Role role = Role::none;
  // Strided: in terms of the row counter; within: the owner; indirect: the base, or null.
  Term address = nullptr;
  Term elements = nullptr;  // strided: of each row; at a column: of each span
  Term spacing = nullptr;   // of those spans, if a column picks more than one element
  Term named_by = nullptr;  // the first address in it
  bool has_several = false;
  bool is_unaliased = false;   // no write of the loop can overlap it
  bool is_read_ahead = false;  // it feeds addresses or control
  bool is_in_source = false;   // read by the product's source
  bool is_at_entry = false;    // of the CSR arrays: address[position]
  bool is_at_column = false;   // address[column]
  bool is_inspected = false;
  bool is_in_every_row = false;
  ArrayOnRanks on_ranks = {};
};

struct Touch {
  Context context;
  int array = 0;
  Term address = nullptr;
  Term count = nullptr;
};

// What the inspector does for one row.
struct Inspector {
  std::vector<InspectedLoop> loops;
  std::vector<Touch> touches;
  bool has_key = false;
  std::uint64_t shape = 0;  // equal for inspectors that differ only in their keys
  std::vector<Term> key;
};

// What a forall does, however it is run.
struct LoopModel {
  Refusal as_written;  // if it is refused, nothing else is valid

  int row_loop = kNoLoop;
  Bound bound;
  bool is_sparse = false;
  bool is_ordered = false;  // rows may read what other rows write
  bool has_opaque_calls = false;
  std::int64_t stack_bytes = 0;  // of a row's variables; 0 if any thread has room for them
  bool has_variable_arrays = false;
  Term row_offset = nullptr;  // where a row's entries start, or
  Term row_length = nullptr;  // how many it has

  std::vector<Advancing> advancing;
  std::vector<Private> privates;
  std::vector<Reduction> reductions;
  std::vector<Scatter> scatters;
  // Only read, but a compiler would load them again after each store.
  std::vector<const Variable*> hot_scalars;

  MatrixLoads matrix;
  std::optional<Product> product;
  Refusal no_product;                         // why a sparse loop has none
  std::optional<DenseProduct> dense_product;  // only if there is no product
  std::optional<CsrArrays> csr;
  Speculation speculation;  // with what the product lets it disregard

  bool has_gather() const { return product && !product->target; }
  bool has_general_product() const { return product && product->general; }
  bool keeps_last_values() const { return has(privates, true, &Private::is_kept); }
  void drop_product(Refusal why) {
    if (product) no_product = std::move(why);
    if (product && csr) csr->gives_terms = false;
    product.reset();
  }
};

// How a loop is meant to run, as far as its description depends on that.
struct Purpose {
  bool wants_nest = false;   // as a mesh does
  bool wants_value = false;  // of the nest, for a local Data
  bool may_fuse = false;     // the arrays then include all that another loop may write
  bool on_ranks = false;     // or that another rank may have written
  bool for_device = false;   // or that a device would copy
  auto operator<=>(const Purpose&) const = default;
};

// The model as one purpose can use it, which may be without its product, and what the runtime must then know.
struct LoopDescription : LoopModel {
  std::optional<Nest> nest = {};
  std::string no_nest = {};
  std::vector<Array> arrays = {};
  Inspector inspector = {};

  std::optional<Features> features = {};
  bool has_lanes = false;                     // its own statements may be vectorised
  std::vector<Term> conditional_arrays = {};  // if so, the starts of those that only some rows read
  bool may_fuse = false;
  Refusal no_fusion = {};

  // Only on ranks.
  Refusal no_split = {};  // every rank must run all of it
  bool has_unlisted_reads = false;
  std::vector<Term> compared_scalars = {};
  // The addresses of other objects that rows may read, and no array lists. Null for one that cannot be named.
  std::vector<Term> other_inputs = {};
};

}  // namespace quartet::compiler
