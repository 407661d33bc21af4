// The second half of a generated forall: the user's statements, run on one strip of rows at a time.
#pragma once

#include <functional>

#include "compiler/directives/forall_syntax.h"
#include "compiler/emit/names.h"
#include "compiler/source/edits.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {

// What goes around the user's statements, for another loop over the rows that runs them too.
struct BodyParts {
  const std::vector<std::string>&in_strip, &in_row, &end_of_strip;
  const Edits& edits;
  // For one that runs elsewhere: the declarations that those lines use, and the Reductions and Lasts.
  const std::vector<std::string>&set_up, &totals;
};
using OtherBodyWriter = std::function<void(const BodyParts&)>;

// Generated code declares some variables again, as references or copies. This names their types beforehand,
// for the body's `decltype`s.
void keep_declared_types(Writer& out, const Summary& summary, const ForallSyntax& syntax,
                         const Tokens& tokens, const Names& names, Edits& edits);

// `edits` are those that any copy of the user's text needs.
void write_body(Writer& out, const Summary& summary, const LoopDescription& model, const ForallSyntax& syntax,
                const Tokens& tokens, const Names& names, Edits edits, const OtherBodyWriter& write_other);

}  // namespace quartet::compiler
