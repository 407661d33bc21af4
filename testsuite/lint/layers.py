"""Checks that each #include under compiler/ and runtime/ points down the order of layers.toml.

    layers.py ROOT LAYERS
"""
import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TREES = ("compiler", "runtime")
INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)[">]')


@dataclass(frozen=True)
class Layer:
    part: str
    depth: int


class Layers:
    def __init__(self, file: Path) -> None:
        self.parts = tomllib.loads(file.read_text())
        self.listed = {folder: Layer(name, depth)
                       for name, part in self.parts.items() for depth, folder in enumerate(part["folders"])}

    def layer_of(self, folder: Path) -> Layer | None:
        return self.listed.get(str(folder)) or self.listed.get(f"{folder.parent}/*")

    def objection(self, user: Path, used: Path) -> str | None:
        above, below = self.layer_of(user), self.layer_of(used)
        if user == used or not above or not below:
            return None
        if above.part == below.part:
            return None if above.depth < below.depth else f"{used} is not below {user}"
        if below.part in self.parts[above.part]["uses"]:
            return None
        return f"{user} is of the part '{above.part}', which does not use '{below.part}'"


def included_folder(root: Path, source: Path, name: str) -> Path | None:
    """None for a header from outside the project."""
    for base in (source.parent, root, root / "runtime/include"):
        header = (base / name).resolve()
        if header.is_file() and header.is_relative_to(root):
            return header.parent.relative_to(root)
    return None


def find_faults(root: Path, file: Path) -> Iterator[str]:
    layers = Layers(file)
    sources = sorted(path for tree in TREES for path in (root / tree).rglob("*") if path.suffix in (".c", ".cpp", ".h"))
    folders = {source.parent.relative_to(root) for source in sources}
    for source in sources:
        for number, text in enumerate(source.read_text().splitlines(), 1):
            if (include := INCLUDE.match(text)) and (used := included_folder(root, source, include[1])):
                folders.add(used)
                if objection := layers.objection(source.parent.relative_to(root), used):
                    yield f"{source.relative_to(root)}:{number}: error: includes '{include[1]}', but {objection}"
    for folder in sorted(folders):
        if not layers.layer_of(folder):
            yield f"{file}: error: {folder} is not listed"
    for name in layers.listed:
        if not any(str(folder) == name or f"{folder.parent}/*" == name for folder in folders):
            yield f"{file}: error: {name} has no sources"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))) or 0)
