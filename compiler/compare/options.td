// The options of `quartet compare`.
include "compiler/driver/common_options.td"

defm format : Valued<"format", "F,...", "these formats, or 'all', in place of the default variants">;
defm enumerate : Valued<"enumerate", "E,...", "these enumerations, or 'all', in place of the default variants">;
defm distribute : Valued<"distribute", "R,C", "each variant under this distribution, or 'auto'; may be repeated">;
defm onto : Valued<"onto", "P1,P2", "each variant on this mesh, or 'auto'; may be repeated">;
defm threads : Valued<"threads", "N,...", "each variant on these numbers of threads (default: OpenMP's)">;
defm ranks : Valued<"ranks", "N,...", "each variant also on these numbers of MPI ranks, started by mpirun">;
def offload : Switch<"offload", "add a variant on a device">;
def offload_to : Joined<["--"], "offload=">, MetaVarName<"ARCH">, HelpText<"add a variant on a device of this kind">;
defm rounds : Valued<"rounds", "N", "time each variant N times (default: 3)">;
defm timeout : Valued<"timeout", "SECONDS", "the limit for a run (default: 100 times the original's, and at least 60)">;
def ignore_output : Switch<"ignore-output", "do not compare what the program prints">;
defm cxx : Valued<"cxx", "COMPILER", "the host compiler (default: $QUARTET_CXX, else c++)">;
defm json : Valued<"json", "FILE", "write the results as JSON ('-': to the standard output)">;
defm csv : Valued<"csv", "FILE", "write the results as CSV">;
defm html : Valued<"html", "FILE", "write the results as a page with charts">;
