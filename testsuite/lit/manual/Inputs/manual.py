"""Takes the examples out of the manual's pages, so that what is tested is what readers see."""
import os
import re
import subprocess
import sys
from pathlib import Path

HASH = re.compile(r"0x[0-9a-f]+")
CMAKE_OPENING = "cmake_minimum_required(VERSION 3.21)\nproject(User C CXX)\n"
PAGES_WITH_OWN_TESTS = {"tutorial.md", "translation.md"}


def blocks(text: str) -> list[tuple[str, str]]:
    return re.findall(r"^```(\w+)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def follow(page: Path, titles: set[str]) -> None:
    """Saves the files and runs the commands of these sections. `./cg` must print what the page has last shown."""
    shown = ""
    for section in page.read_text().split("\n## "):
        title, found = section.split("\n")[0], blocks(section)
        for language, text in found:
            if language in ("c", "cpp"):
                Path(f"cg.{language}").write_text(text)
            if language == "cmake" and title in titles:
                Path("CMakeLists.txt").write_text(CMAKE_OPENING + text)
            shown = text if language == "text" else shown
        for commands in (text for language, text in found if language == "sh" and title in titles):
            script = commands.replace("mpirun", os.environ["MPIRUN"] + " 2")
            printed = subprocess.run(["bash", "-euxc", script], stdout=subprocess.PIPE, text=True, check=True).stdout
            if "./cg" in commands and printed != shown:
                sys.exit(f"the page shows\n{shown}but this printed\n{printed}")
        titles.discard(title)
    if titles:
        sys.exit(f"the page has no section {titles}")


def check_translation(page: Path, quartet: str) -> None:
    """Translates the page's first example, and expects the others to be all that replaces its loop."""
    source, *parts = (text for _, text in blocks(page.read_text()))
    Path("spmv.cpp").write_text(source)
    printed = subprocess.run([quartet, "translate", "spmv.cpp"], stdout=subprocess.PIPE, text=True, check=True).stdout
    signature, *_, brace = source.splitlines(keepends=True)
    found, shown = printed.partition(signature)[2].removesuffix(brace), "".join(parts)
    if HASH.sub("", found) != HASH.sub("", shown):
        sys.exit(f"the page shows\n{shown}but the translation is\n{found}")


def print_fragments(pages: list[Path]) -> None:
    """Prints one program that runs every C++ fragment, in the setting of context.h."""
    print('#include "context.h"\nint main() {')
    for page in pages:
        for language, text in blocks(page.read_text()):
            if language == "cpp" and page.name not in PAGES_WITH_OWN_TESTS:
                code = re.sub(r"^ *(#include.*|\.\.\.)$", "", text, flags=re.MULTILINE)
                print(f'{{\n{code}}}\nshow("{page.name}");')
    print("}")


if sys.argv[1] == "follow":
    follow(Path(sys.argv[2]), set(sys.argv[3:]))
elif sys.argv[1] == "translation":
    check_translation(Path(sys.argv[2]), sys.argv[3])
else:
    print_fragments([Path(name) for name in sys.argv[2:]])
