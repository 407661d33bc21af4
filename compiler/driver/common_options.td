// What every command's table of options starts with.
include "llvm/Option/OptParser.td"

class Switch<string name, string help> : Flag<["--"], name>, HelpText<help>;

// --name=VALUE, or as two words.
multiclass Valued<string name, string value, string help> {
  def NAME : Joined<["--"], name # "=">, MetaVarName<value>, HelpText<help>;
  def : Separate<["--"], name>, Alias<!cast<Option>(NAME)>;
}

def help : Switch<"help", "print this help">;
def version : Switch<"version", "print the version">;
