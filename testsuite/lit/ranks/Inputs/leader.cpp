#include <quartet/ranks.h>

bool is_leader() { return quartet::is_root(); }
