"""Builds a program with the plain compiler and with quartet-c++ or quartet-cc, and requires that the two print the same.

The translated program runs with each format and thread count, and each forall must become what the comment on its
line says: see outcomes.py. Examples of RUN lines:

  %same-output %s                                 the output and the outcomes must match
  %same-output --unmarked --parallel %s           no outcomes are stated, but some sparse loop is really translated
  %same-output --self-check %s                    it passes under QUARTET_CHECK=1 too
  %same-output --program %t %s                    and stays in %t, %t.clang and so on, for later RUN lines
  %same-output --require line=12,packs=1 %s       and one line of the report has all these fields
  %same-output --everywhere target=device %s      and every line has these
  %same-output --clang --sanitize %s -- -DN=3     with two more builds, and a flag for all of them
  %same-output --ranks 1,3 --require ranks=N %s   built with --mpi, and run on each number N of ranks
"""
import argparse
import difflib
import json
import itertools
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import outcomes

Command = Sequence[str | Path]

SANITIZERS = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
TIME_LIMIT_SECONDS = 600


def output_of(command: Command, **variables: str) -> str:
    words = [str(word) for word in command]
    print(shlex.join([f"{name}={value}" for name, value in variables.items()] + words), flush=True)
    result = subprocess.run(words, env={**os.environ, **variables}, stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, text=True, errors="replace", timeout=TIME_LIMIT_SECONDS)
    if result.returncode != 0:
        sys.exit(f"error: the last command ended with status {result.returncode}")
    return result.stdout


def fields(text: str) -> dict[str, str]:
    return dict(pair.split("=", 1) for pair in re.split(r",(?=\w+=)", text))


def check_fields(loops: list[outcomes.Line], ranks: str, args: argparse.Namespace) -> None:
    report = "\n".join(map(json.dumps, loops))
    if args.parallel and all(loop["format"] in ("dense", "original") for loop in loops):
        sys.exit(f"error: no sparse loop was translated:\n{report}")
    if any(str(loop[name]) != value for loop in loops for name, value in args.everywhere.items()):
        sys.exit(f"error: some line of the report lacks {args.everywhere}:\n{report}")
    for wanted in args.require:
        if not any(all(str(loop[name]) == (ranks if value == "N" else value) for name, value in wanted.items()) for loop in loops):
            sys.exit(f"error: no line of the report has {wanted}:\n{report}")


def report_of(command: Command, wanted: str, run: outcomes.Run, **variables: str) -> list[outcomes.Line]:
    with tempfile.NamedTemporaryFile("r") as report:
        printed = output_of(command, QUARTET_FORMAT=run.format, OMP_NUM_THREADS=str(run.threads),
                            QUARTET_REPORT=report.name, **variables)
        if printed != wanted:
            lines = difflib.unified_diff(wanted.splitlines(True), printed.splitlines(True), "plain", "translated")
            sys.exit("error: the outputs differ:\n" + "".join(lines))
        return [json.loads(line) for line in report]


def check_runs(program: Path, wanted: str, args: argparse.Namespace) -> None:
    threads = [int(count) for count in args.threads.split(",")]
    settings = [(count, "0") for count in threads] + [(threads[-1], "1")] * args.self_check
    for asked_format, (count, check), ranks in itertools.product(args.formats.split(","), settings, args.ranks.split(",")):
        run = outcomes.Run(asked_format, count)
        launcher = [*shlex.split(os.environ["MPIRUN"]), ranks] if ranks else []
        loops = report_of([*launcher, program], wanted, run, QUARTET_CHECK=check)
        check_fields(loops, ranks, args)
        if not args.unmarked and (faults := outcomes.find_faults(args.sources, loops, run)):
            sys.exit("\n".join(faults))


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path, help="a folder stands for its .cpp files")
    parser.add_argument("--driver", required=True, type=Path)
    parser.add_argument("--parallel", action="store_true")
    parser.add_argument("--unmarked", action="store_true")
    parser.add_argument("--self-check", action="store_true")
    parser.add_argument("--program", type=Path)
    parser.add_argument("--require", action="append", default=[], type=fields, metavar="FIELD=VALUE,...")
    parser.add_argument("--everywhere", default={}, type=fields, metavar="FIELD=VALUE,...")
    parser.add_argument("--formats", default="auto,regu2d")
    parser.add_argument("--threads", default="1,2,3")
    parser.add_argument("--ranks", default="")
    parser.add_argument("--optimise", default="2", metavar="LEVEL")
    parser.add_argument("--options", default="", help="for quartet-c++ alone, as in --options=--format=csr")
    parser.add_argument("--clang", action="store_true", help="build with clang++ behind the driver too")
    parser.add_argument("--sanitize", action="store_true", help="build with ASan and UBSan too")
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    return parser.parse_args(sys.argv[1:end]), sys.argv[end + 1:]


def main() -> None:
    args, flags = parse_arguments()
    args.sources = [file for path in args.sources for file in (sorted(path.glob("*.cpp")) if path.is_dir() else [path])]
    is_c = args.sources[0].suffix == ".c"
    compiler, standard, clang = ("cc", "c11", "--cc=clang") if is_c else ("c++", "c++17", "--cxx=clang++")
    driver = args.driver.with_name(f"quartet-{compiler}")
    level = f"-O{args.optimise}"
    variants = [("", [level])] + [(".clang", [level, clang])] * args.clang + [(".sanitized", SANITIZERS)] * args.sanitize
    common = [f"-std={standard}", "-fopenmp", *flags, *args.sources, *["-lm"] * is_c]
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "plain")
        output_of([compiler, "-Wno-unknown-pragmas", *common, "-o", plain])
        wanted = output_of([plain], OMP_NUM_THREADS="1")
        if not wanted:
            sys.exit("error: the program prints nothing, so there is nothing to compare")
        for suffix, variant in variants:
            program = Path(f"{args.program or Path(folder, 'program')}{suffix}")
            output_of([driver, *shlex.split(args.options), *["--mpi"] * bool(args.ranks), *variant, *common, "-o", program])
            check_runs(program, wanted, args)


if __name__ == "__main__":
    main()
