# Run these tests with ./dev test [PATH...]. A RUN line can use FileCheck, not, count, split-file and:
#
#   %quartet          the command, and likewise %qcxx for quartet-c++ and %qcc for quartet-cc
#   %same-output      checks a translated program against the plain one; see same_output.py
#   %clangxx          the second host compiler, as in `env QUARTET_CXX=%clangxx %qcxx ...`
#   %mpirun N         starts N ranks, over shared memory and loopback only; needs the feature "mpi"
#   %python           the interpreter that runs lit
#   %root, %build     the checkout and its build folder, and likewise %llvm
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

here = Path(__file__).resolve().parent
root = here.parent.parent
build = Path(lit_config.params.get("build", root / "build")).resolve()
llvm_tools = Path(lit.__file__).resolve().parents[4] / "bin"

config.name = "quartet"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "lit")

config.environment["PATH"] = f"{llvm_tools}:{config.environment['PATH']}"
config.environment["OMP_WAIT_POLICY"] = "passive"
config.environment["LC_ALL"] = "C"
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

if platform.machine() == "x86_64":
    config.available_features.add("x86")
if Path("/usr/include/eigen3").is_dir():
    config.available_features.add("eigen")
if shutil.which("clang-tidy-19"):
    config.available_features.add("clang-tidy")

# A hang is a failure too.
mpirun = ["timeout", "300", "mpirun"]
if (build / "lib" / "libquartet_ranks.a").exists() and shutil.which("mpirun"):
    config.available_features.add("mpi")
    if "HYDRA" in subprocess.run(["mpirun", "--version"], capture_output=True, text=True).stdout:
        config.available_features.add("mpich")
        mpirun += ["-launcher", "fork", "-iface", "lo", "-genv", "UCX_TLS", "self,sm"]
    else:
        mpirun += ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
                   "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo",
                   "--mca", "mpi_yield_when_idle", "1", "--mca", "odls_base_sigkill_timeout", "0"]
mpirun.append("-n")
config.environment["MPIRUN"] = shlex.join(mpirun)

driver = build / "bin" / "quartet-c++"
for name, words in {
    "%quartet": [build / "bin" / "quartet"],
    "%qcxx": [driver],
    "%qcc": [driver.with_name("quartet-cc")],
    "%same-output": [sys.executable, here / "same_output.py", "--driver", driver],
    "%mpirun": mpirun,
    "%python": [sys.executable],
    "%clangxx": ["clang++"],
    "%llvm": [llvm_tools.parent],
    "%root": [root],
    "%build": [build],
}.items():
    config.substitutions.append((name, shlex.join(map(str, words))))
