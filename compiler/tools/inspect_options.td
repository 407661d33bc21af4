// The options of `quartet inspect`.
include "compiler/driver/common_options.td"

def json : Switch<"json", "print one JSON object">;
def all_trees : Switch<"all-trees", "measure the HICAMP formats at every degree, however large the matrix">;
defm svg : Valued<"svg", "FILE", "write a spy plot to FILE">;
defm distribute : Valued<"distribute", "R,C", "colour the plot by owner under this distribution, as in 'cyclic(3),block'">;
defm onto : Valued<"onto", "P1,P2", "colour the plot by owner on this mesh (default: a processor for each thread)">;
