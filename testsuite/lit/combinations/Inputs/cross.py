"""Crosses distributions x formats x executors x kinds of loop, and lists the combinations that fail.

    cross.py QUARTET_CXX EXECUTOR...

Each executor gets one program, with a forall for each distribution and kind, and one run of it for each format.
"""
import itertools
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
STRATEGIES = (HERE.parents[3] / "runtime/include/quartet/strategy.h").read_text()
FORMATS = ["auto", *re.findall(r"\bEACH\((\w+)\)", STRATEGIES)]
assert "csr" in FORMATS


@dataclass(frozen=True)
class Kind:
    name: str
    body: str
    has_matrix: bool = True
    is_ordered: bool = False
    has_kernel: bool = True  # its entry loop is a semiring product with a vector
    has_own_term: bool = False  # which only `slices` can run, and no mesh or device
    scatters: bool = False


@dataclass(frozen=True)
class Distribution:
    name: str
    clauses: str
    reported: str | None  # None leaves the choice to the runtime
    splits_columns: bool = False


@dataclass(frozen=True)
class Executor:
    name: str
    options: tuple[str, ...]
    target: str
    ranks: int
    threads: int
    distributions: list[Distribution]


ENTRIES = "for (int j = p.a.row[i]; j < p.a.row[i + 1]; ++j)"
LANES = "for (int c = 0; c < kWidth; ++c)"
KINDS = [
    Kind("gather", f"{{ double s = 0; {ENTRIES} s += p.a.val[j] * p.x[p.a.col[j]]; p.y[i] = s; }}"),
    Kind("min-plus", f"{{ double s = 40; {ENTRIES} s = std::min(s, p.a.val[j] + p.x[p.a.col[j]]); p.y[i] = s; }}"),
    Kind("scatter", f"{ENTRIES} p.y[p.a.col[j]] += p.a.val[j] * p.x[i];", scatters=True),
    Kind("block by rows", f"{ENTRIES} {LANES} p.y[i * kWidth + c] += p.a.val[j] * p.x[p.a.col[j] * kWidth + c];", has_kernel=False),
    Kind("block by columns", f"{LANES} {ENTRIES} p.y[c * n + i] += p.a.val[j] * p.x[c * n + p.a.col[j]];", has_kernel=False),
    Kind("general body", f"{{ double s = 0; {ENTRIES} s += p.a.val[j] * std::fabs(p.x[p.a.col[j]] - p.x[i]); p.y[i] = s; }}",
         has_kernel=False, has_own_term=True),
    Kind("sweep", f"{{ double s = p.x[i]; {ENTRIES} s -= p.a.val[j] * p.y[p.a.col[j]]; p.y[i] = long(4 * s) % 251; }}", is_ordered=True),
    Kind("dense reduction", "p.total += p.y[i] += p.x[i];", has_matrix=False),
]
DISTRIBUTIONS = [
    Distribution("auto", "", None),
    Distribution("block", "distribute(block, *)", "block,*"),
    Distribution("balanced", "distribute(balanced, *)", "balanced,*"),
    Distribution("cyclic", "distribute(cyclic(p.k), cyclic(p.k + 2)) onto(2, 2)", "cyclic(3),cyclic(5)", splits_columns=True),
    Distribution("column split", "distribute(*, block)", "*,block", splits_columns=True),
]
# A device ignores them all alike.
ON_ONE_OWNER = [DISTRIBUTIONS[0], DISTRIBUTIONS[3]]
EXECUTORS = [
    Executor("threads", (), "host", ranks=1, threads=4, distributions=DISTRIBUTIONS),
    Executor("ranks", ("--mpi",), "host", ranks=4, threads=1, distributions=DISTRIBUTIONS),
    Executor("device", ("--offload=x86-64",), "device", ranks=1, threads=2, distributions=ON_ONE_OWNER),
    Executor("ranks-with-devices", ("--mpi", "--offload=x86-64"), "device", ranks=2, threads=1, distributions=ON_ONE_OWNER),
]


def can_be_dealt(kind, distribution, executor):
    """A distribution needs rows that are free to move, columns if it splits them, and more than one owner."""
    return not kind.is_ordered and (kind.has_matrix or not distribution.splits_columns) and executor.target == "host"


def expected(kind, distribution, format_name, executor):
    """The rule: a loop gets all that was asked for and has a meaning. Gives the values that each field may have."""
    if kind.is_ordered:  # it keeps its order, and a copy is laid out by levels
        in_place = {"csr", "original"} if format_name in ("auto", "csr") else set()
        return {"format": {"levels"} | in_place, "target": {"host"}, "ranks": {executor.ranks}}
    if not kind.has_matrix:
        formats = {"dense"}
    elif kind.has_own_term and format_name == "slices" and not distribution.clauses and executor.target == "host":
        formats = {"slices"}
    elif not kind.has_kernel:  # only a kernel reads a packed copy
        formats = {"csr"}
    elif format_name == "auto":
        formats = {*FORMATS, "mixed"}
    elif format_name == "csr" and kind.scatters and executor.target == "device":  # lanes have no private buffers
        formats = {"slices"}
    else:
        formats = {format_name}
    fields = {"format": formats, "target": {executor.target}, "ranks": {executor.ranks}}
    if executor.target == "host":
        fields["threads"] = range(min(executor.threads, 2), executor.threads + 1)
    if distribution.reported and can_be_dealt(kind, distribution, executor):
        fields["distribution"] = {distribution.reported}
    return fields


def program(executor):
    """The source, and the kind and distribution of the forall on each line."""
    lines, loops = [f'#include "{HERE}/operands.h"'], {}
    for number, (kind, distribution) in enumerate(itertools.product(KINDS, executor.distributions)):
        # A clause that has no meaning is a compile error. The hold's preference is to be ignored.
        clauses = distribution.clauses * can_be_dealt(kind, distribution, executor)
        lines += [f"void loop_{number}(Operands& p) {{", f"#pragma sparse forall {clauses}"]
        loops[len(lines)] = kind, distribution
        lines += [f"  for (int i = 0; i < n; ++i) {kind.body}", "}"]
    lines += ["int main() {", "  const Operands p;"]
    for number, (kind, distribution) in enumerate(loops.values()):
        lines += [f"#pragma sparse hold {distribution.clauses}", f'  run_twice("{kind.name}", loop_{number});']
    return "\n".join([*lines, "}\n"]), loops


def digests(command, **variables):
    printed = subprocess.run(command, env={**os.environ, **variables}, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                             text=True, check=True, timeout=600).stdout
    return printed.splitlines()


def faults_of(lines, fields):
    if sum(line["runs"] for line in lines) != 2:
        yield "the report does not show its two runs"
    for line, (name, values) in itertools.product(lines, fields.items()):
        if line[name] not in values:
            yield f"{name} is {line[name]}"


def cross(driver, executor, wanted):
    source, loops = program(executor)
    Path(f"{executor.name}.cpp").write_text(source)
    subprocess.run([driver, *executor.options, f"{executor.name}.cpp", "-o", executor.name], check=True)
    launcher = [*shlex.split(os.environ["MPIRUN"]), str(executor.ranks)] if executor.ranks > 1 else []
    failures = defaultdict(list)
    for format_name in FORMATS:
        report = Path(f"{executor.name}.{format_name}.json")
        printed = digests([*launcher, f"./{executor.name}"], QUARTET_FORMAT=format_name, QUARTET_REPORT=str(report),
                          OMP_NUM_THREADS=str(executor.threads), OMP_TARGET_OFFLOAD="mandatory")
        report_lines = [json.loads(line) for line in report.read_text().splitlines()]
        for (place, (kind, distribution)), answer in zip(loops.items(), printed, strict=True):
            lines = [line for line in report_lines if line["line"] == place]
            faults = {*faults_of(lines, expected(kind, distribution, format_name, executor))}
            if answer not in wanted or not answer.startswith(f"{kind.name}["):
                faults.add("the answer is wrong")
            if faults:
                failures[kind.name, distribution.name, "; ".join(sorted(faults))].append(format_name)
    return [f"{executor.name} x {kind} x {distribution} x {','.join(formats)}: {faults}"
            for (kind, distribution, faults), formats in failures.items()]


def main():
    driver, *names = sys.argv[1:]
    Path("plain.cpp").write_text(program(EXECUTORS[0])[0])
    subprocess.run(["c++", "plain.cpp", "-o", "plain"], check=True)
    wanted = digests(["./plain"])
    executors = {executor.name: executor for executor in EXECUTORS}
    sys.exit("\n".join(failure for name in names for failure in cross(driver, executors[name], wanted)) or 0)


main()
