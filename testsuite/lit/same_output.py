"""Builds a program with the plain compiler and with quartet-c++, and requires that the two print the same.

The translated program runs with each format and thread count. Examples of RUN lines:

  %same-output %s                                 only the output must match
  %same-output --parallel %s                      and some sparse loop is really translated
  %same-output --packed %S                        and runs from a packed copy when a format is asked for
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
from pathlib import Path

SANITIZERS = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
TIME_LIMIT_SECONDS = 600


def output_of(command: list, **variables: str) -> str:
    words = [str(word) for word in command]
    print(shlex.join([f"{name}={value}" for name, value in variables.items()] + words), flush=True)
    result = subprocess.run(words, env={**os.environ, **variables}, stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, text=True, errors="replace", timeout=TIME_LIMIT_SECONDS)
    if result.returncode != 0:
        sys.exit(f"error: the last command ended with status {result.returncode}")
    return result.stdout


def fields(text: str) -> dict[str, str]:
    return dict(pair.split("=", 1) for pair in re.split(r",(?=\w+=)", text))


def check_report(report: str, asked_format: str, ranks: str, args: argparse.Namespace) -> None:
    loops = [json.loads(line) for line in report.splitlines()]
    if (args.parallel or args.packed) and all(loop["format"] in ("dense", "original") for loop in loops):
        sys.exit(f"error: no sparse loop was translated:\n{report}")
    if any(str(loop[name]) != value for loop in loops for name, value in args.everywhere.items()):
        sys.exit(f"error: some line of the report lacks {args.everywhere}:\n{report}")
    packed = [{"format": asked_format}] if args.packed and asked_format != "auto" else []
    for wanted in args.require + packed:
        if not any(all(str(loop[name]) == (ranks if value == "N" else value) for name, value in wanted.items()) for loop in loops):
            sys.exit(f"error: no line of the report has {wanted}:\n{report}")


def check_runs(program: Path, wanted: str, args: argparse.Namespace) -> None:
    report = program.with_name("report")
    choices = (text.split(",") for text in (args.formats, args.threads, args.ranks))
    for asked_format, threads, ranks in itertools.product(*choices):
        report.write_text("")
        launcher = [*shlex.split(os.environ["MPIRUN"]), ranks] if ranks else []
        printed = output_of([*launcher, program], QUARTET_FORMAT=asked_format, OMP_NUM_THREADS=threads,
                            QUARTET_REPORT=str(report))
        if printed != wanted:
            lines = difflib.unified_diff(wanted.splitlines(True), printed.splitlines(True), "plain", "translated")
            sys.exit("error: the outputs differ:\n" + "".join(lines))
        check_report(report.read_text(), asked_format, ranks, args)


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path, help="a folder stands for its .cpp files")
    parser.add_argument("--driver", required=True)
    parser.add_argument("--parallel", action="store_true")
    parser.add_argument("--packed", action="store_true")
    parser.add_argument("--require", action="append", default=[], type=fields, metavar="FIELD=VALUE,...")
    parser.add_argument("--everywhere", default={}, type=fields, metavar="FIELD=VALUE,...")
    parser.add_argument("--formats", default="auto,regu2d")
    parser.add_argument("--threads", default="1,2,3")
    parser.add_argument("--ranks", default="")
    parser.add_argument("--options", default="", help="for quartet-c++ alone, as in --options=--format=csr")
    parser.add_argument("--clang", action="store_true", help="build with clang++ behind the driver too")
    parser.add_argument("--sanitize", action="store_true", help="build with ASan and UBSan too")
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    return parser.parse_args(sys.argv[1:end]), sys.argv[end + 1:]


def main() -> None:
    args, flags = parse_arguments()
    sources = [file for path in args.sources for file in (sorted(path.glob("*.cpp")) if path.is_dir() else [path])]
    variants = [["-O2"]] + [["-O2", "--cxx=clang++"]] * args.clang + [SANITIZERS] * args.sanitize
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        common = ["-std=c++17", "-fopenmp", *flags, *sources, "-o", program]
        output_of(["c++", "-Wno-unknown-pragmas", *common])
        wanted = output_of([program], OMP_NUM_THREADS="1")
        if not wanted:
            sys.exit("error: the program prints nothing, so there is nothing to compare")
        for variant in variants:
            output_of([args.driver, *shlex.split(args.options), *["--mpi"] * bool(args.ranks), *variant, *common])
            check_runs(program, wanted, args)


if __name__ == "__main__":
    main()
