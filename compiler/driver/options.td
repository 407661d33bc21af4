// The options of quartet-c++, quartet-cc and `quartet translate`.
include "compiler/driver/common_options.td"

def explain : Switch<"explain", "say for each loop what was recognised, what was chosen and why">;
defm stage : Valued<"dump", "STAGE", "print this stage of each loop's translation">;
defm format : Valued<"format", "F", "the format of loops with no format clause">;
defm enumerate : Valued<"enumerate", "E", "the enumeration of loops with no enumerate clause">;
defm distribute : Valued<"distribute", "R,C", "the distribution of loops with no such clause, as in 'cyclic(3),block'">;
defm onto : Valued<"onto", "P1,P2", "the mesh of processors of loops with no onto clause">;
def no_grouping : Switch<"no-grouping", "group no indirections in enumerations">;
def no_interchange : Switch<"no-interchange", "interchange no loops in enumerations">;
defm cxx : Valued<"cxx", "COMPILER", "the host compiler (default: $QUARTET_CXX, else c++)">;
def mpi : Switch<"mpi", "make a program for mpirun, whose foralls are split over the ranks">;
def offload : Switch<"offload", "run loops on a device: the GPU present, else LLVM's x86-64 device">;
def offload_to : Joined<["--"], "offload=">, MetaVarName<"ARCH">, HelpText<"run loops on sm_90 or the like, or on x86-64">;

def CompilerOnly : OptionVisibility;
let Visibility = [CompilerOnly] in {
  defm cc : Valued<"cc", "COMPILER", "the host compiler of quartet-cc (default: $QUARTET_CC, else cc)">;
  defm launcher : Valued<"launcher", "WORD", "put a word such as ccache in front of the host compiler">;
  def static_runtime : Switch<"static-runtime", "link a copy of the runtime, so that libquartet.so is not needed">;
}

def TranslateOnly : OptionVisibility;
let Visibility = [TranslateOnly] in {
  def o : Separate<["-"], "o">, MetaVarName<"OUT">, HelpText<"write to OUT, not to the standard output">;
  def p : Separate<["-"], "p">, MetaVarName<"BUILD_DIR">, HelpText<"take FILE's flags from BUILD_DIR/compile_commands.json">;
  def : Joined<["-"], "o=">, Alias<o>;
  def : Joined<["-"], "p=">, Alias<p>;
}
