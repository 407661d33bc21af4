"""Runs clang-tidy on every source in a build's compile_commands.json, and on the programs that quartet-c++ builds.

    tidy.py BUILD JOBS [PROGRAM...]

Most of clang-tidy's time goes into the headers of the standard library, LLVM and GoogleTest. So sources with the same
flags are checked as one translation unit. Those whose private names clash with an earlier one's form another.
"""
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM_FLAGS = ("-std=c++20", "-fopenmp", f"-I{ROOT}", f"-I{ROOT}/runtime/include")
ERROR = re.compile(r"^(.+?):\d+:\d+: error: .*\[(clang-diagnostic-)?[^]]*\]$", re.MULTILINE)


@dataclass(frozen=True)
class Batch:
    sources: list[str]
    flags: tuple[str, ...]


def read_batches(build: Path) -> list[Batch]:
    sources: dict[tuple[tuple[str, ...], str], list[str]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags = ("-O2", *(word for word in words[1:words.index("-o")] if not word.startswith("-O")))
        # Highway makes such a file include itself, once for each instruction set.
        alone = entry["file"] if "<hwy/foreach_target.h>" in Path(entry["file"]).read_text() else ""
        sources[flags, alone].append(entry["file"])
    return [Batch(files, flags) for (flags, _), files in sources.items()]


def run_tidy(batch: Batch) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        for number, source in enumerate(batch.sources):
            print(f'#define main main_{number}\n#include "{source}"\n#undef main', file=unit, flush=True)
        command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT}/.clang-tidy",
                   unit.name if len(batch.sources) > 1 else batch.sources[0],
                   "--", *batch.flags, "-ferror-limit=0", "-Wno-return-type"]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def check(batch: Batch) -> str:
    """What clang-tidy objects to, if anything."""
    result = run_tidy(batch)
    if result.returncode == 0:
        return ""
    errors = ERROR.findall(result.stdout)
    uncompiled = {file for file, is_from_compiler in errors if is_from_compiler}
    if len(batch.sources) == 1 or not uncompiled:
        return result.stdout or f"clang-tidy ended with status {result.returncode}\n"

    clashing = [source for source in batch.sources if source in uncompiled]
    others = [source for source in batch.sources if source not in uncompiled]
    if not others or len(clashing) < len(uncompiled):  # no source is to blame, or a header is
        half = len(batch.sources) // 2
        parts = [batch.sources[:half], batch.sources[half:]]
    elif all(file in uncompiled for file, _ in errors):
        parts = [clashing]
    else:
        parts = [others, clashing]
    return "".join(check(Batch(part, batch.flags)) for part in parts)


def main() -> None:
    build, jobs, *programs = sys.argv[1:]
    batches = read_batches(Path(build))
    if programs:
        batches.append(Batch([str(Path(program).resolve()) for program in programs], PROGRAM_FLAGS))
    with ThreadPoolExecutor(int(jobs)) as pool:
        objections = "".join(pool.map(check, sorted(batches, key=lambda batch: -len(batch.sources))))
    sys.exit(objections or 0)


if __name__ == "__main__":
    main()
