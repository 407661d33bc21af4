// The second half of a generated forall: the user's statements, run on one strip of rows at a time.
#pragma once

#include "compiler/directives/forall_syntax.h"
#include "compiler/emit/names.h"
#include "compiler/source/edits.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {

// `edits` are those that any copy of the user's text needs.
void write_body(Writer& out, const Summary& summary, const LoopModel& model, const ForallSyntax& syntax,
                const Tokens& tokens, const Names& names, Edits edits);

}  // namespace quartet::compiler
