// Turns a touch of a sealed vector into a request to a thread of the runtime's own, which makes it whole. The
// thread that has touched it may be anywhere, on any stack, so it only waits.
#pragma once

namespace quartet::detail::ranks {

// Before the first vector is sealed. One thread at a time may call it.
void catch_faults();

// Returns once the vector at this address is whole, or with false if there is none. On a rank it takes no
// lock and allocates nothing, so a signal handler may call it.
bool await_vector_at(const void* address);

}  // namespace quartet::detail::ranks
