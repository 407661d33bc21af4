"""Checks that each forall became what the comment on its line says:

  #pragma sparse forall  // PACKED, CONFLICT

Every outcome that it states must show in the loop's lines of QUARTET_REPORT, and these may show nothing else.

  PACKED      runs from a packed copy when a format is asked for
  SLICED      a general product, which does so only when that format is slices
  THREADED    a sparse loop that runs in place, on threads
  DENSE       a vector loop that runs on threads
  SERIAL      runs in place, and on one thread however many there are
  LEVELS      runs by dependence levels when a format is asked for, once there are threads
  ORDERED     a sweep that runs by levels only if they pay, and otherwise in order
  AS WRITTEN  some runs are the original loop's, even on one thread
  CONFLICT    some runs are the original loop's once there are threads
  FUSED       shares a pass with another loop in some runs
  ALONE       never does
  UNREACHED   never runs

Where random data or a cost model decides, `PACKED or THREADED` needs one of the two, and `CONFLICT?` permits that outcome.
"""
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Line = dict[str, Any]
Place = tuple[Path, int]


@dataclass(frozen=True)
class Run:
    format: str  # QUARTET_FORMAT
    threads: int


@dataclass(frozen=True)
class Outcome:
    kinds: set[str]  # of the lines that it accounts for
    holds: Callable[[list[Line], Run], bool]  # of all the loop's lines


def kind_of(line: Line) -> str:
    return str(line["format"]) if line["format"] in ("csr", "dense", "levels", "original") else "packed"


def has(lines: list[Line], *kinds: str, threads: int = 1) -> bool:
    return any(kind_of(line) in kinds and line["threads"] >= threads for line in lines)


def is_packed(lines: list[Line], run: Run) -> bool:
    if run.format == "auto":
        return has(lines, "csr", "packed")
    return any(line["format"] == run.format and line["packed_runs"] > 0 for line in lines)


def is_sliced(lines: list[Line], run: Run) -> bool:
    is_general = any("general product" in line["reason"] for line in lines)
    return is_general and is_packed(lines, run if run.format == "slices" else Run("auto", run.threads))


def is_fused(lines: list[Line]) -> bool:
    return any(line["fused_runs"] > 0 for line in lines)


OUTCOMES = {
    "PACKED": Outcome({"csr", "packed"}, is_packed),
    "SLICED": Outcome({"csr", "packed"}, is_sliced),
    "THREADED": Outcome({"csr"}, lambda lines, run: has(lines, "csr", threads=min(run.threads, 2))),
    "DENSE": Outcome({"dense"}, lambda lines, run: has(lines, "dense", threads=min(run.threads, 2))),
    "SERIAL": Outcome({"csr", "dense"},
                      lambda lines, run: has(lines, "csr", "dense") and not has(lines, "csr", "dense", threads=2)),
    "LEVELS": Outcome({"csr", "levels", "original"},
                      lambda lines, run: run.format == "auto" or run.threads == 1 or has(lines, "levels")),
    "ORDERED": Outcome({"csr", "levels", "original"},
                       lambda lines, run: has(lines, "csr" if run.threads == 1 else "original", "levels")),
    "AS WRITTEN": Outcome({"original"}, lambda lines, run: has(lines, "original")),
    "CONFLICT": Outcome({"original"}, lambda lines, run: run.threads == 1 or has(lines, "original")),
    "FUSED": Outcome(set(), lambda lines, run: is_fused(lines)),
    "ALONE": Outcome(set(), lambda lines, run: not is_fused(lines)),
    "UNREACHED": Outcome(set(), lambda lines, run: not lines),
}
WORD = rf"(?:{'|'.join(OUTCOMES)})\??"
STATEMENT = re.compile(rf"// ({WORD}(?:(?:, | or ){WORD})*)$")
DIRECTIVE = re.compile(r"\s*#\s*pragma\s+sparse\s+forall\b")


def stated_outcomes(files: Iterable[Path]) -> dict[Place, list[str]]:
    stated = {}
    for file in files:
        for number, text in enumerate(file.read_text().splitlines(), 1):
            if match := STATEMENT.search(text):
                stated[file, number] = match[1].split(", ")
            elif DIRECTIVE.match(text):
                stated[file, number] = []
    return stated


def fault_of(words: list[str], lines: list[Line], run: Run) -> str | None:
    if not words:
        return "the forall states no outcome"
    if not lines and words != ["UNREACHED"]:
        return "the forall never ran"
    allowed: set[str] = set()
    for word in words:
        choices = [OUTCOMES[name] for name in word.rstrip("?").split(" or ")]
        if not word.endswith("?") and not any(choice.holds(lines, run) for choice in choices):
            return f"the forall is not {word}"
        allowed.update(*(choice.kinds for choice in choices))
    if "CONFLICT" in words and run.threads == 1:
        allowed |= {"csr", "dense"}  # rows that run in order cannot conflict
    for line in lines:
        if kind_of(line) not in allowed:
            return f"the forall is {', '.join(words)}, but ran as '{line['format']}'"
    return None


def find_faults(sources: list[Path], report: list[Line], run: Run) -> list[str]:
    lines_at: dict[Place, list[Line]] = defaultdict(list)
    for line in report:
        lines_at[Path(line["file"]).resolve(), line["line"]].append(line)
    stated = stated_outcomes({source.resolve() for source in sources} | {file for file, _ in lines_at})
    faults = []
    for file, number in sorted({*stated, *lines_at}):
        lines = lines_at[file, number]
        if fault := fault_of(stated.get((file, number), []), lines, run):
            faults.append(f"{file}:{number}: error: {fault}")
            faults += [f"  {line['format']}, threads {line['threads']}, runs {line['runs']}, "
                       f"fused {line['fused_runs']}: {line['reason']}" for line in lines]
    return faults
