// Makes the standard streams those of one sequential program: rank 0's output is shown, and its input reaches
// every rank.
#pragma once

#include <string>

namespace quartet::detail::ranks {

// Also starts a thread, which passes the input on. On rank 0 it prints the errors that others send, and on
// those it keeps the hidden standard error short.
void join_streams();
// Every rank must call it before MPI finishes.
void part_streams();

// What another rank than 0 last wrote to its standard error, as the end of a message; or nothing.
std::string last_words();
// Shows what this rank writes there from now on.
void restore_errors();

}  // namespace quartet::detail::ranks
