// The options of `quartet annotate`.
include "compiler/driver/common_options.td"

def fix : Switch<"fix", "insert the directives">;
def p : Separate<["-"], "p">, MetaVarName<"BUILD_DIR">,
        HelpText<"take the flags, and with no FILE the sources, from BUILD_DIR/compile_commands.json">;
def : Joined<["-"], "p=">, Alias<p>;
defm cxx : Valued<"cxx", "COMPILER", "the host compiler (default: $QUARTET_CXX, else c++)">;
defm cc : Valued<"cc", "COMPILER", "the host compiler of C sources (default: $QUARTET_CC, else cc)">;
