"""Runs programs on four ranks, each in a network namespace of its own, over TCP with 1 ms of delay each way.

    run.py BUILD_FOLDER

It needs root and Open MPI. The namespaces reach only each other, through this script, which delays their packets
itself because many kernels lack netem.
"""
import collections
import contextlib
import fcntl
import os
import select
import signal
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOSTS = [f"10.77.0.{number}" for number in range(1, 5)]
PREFIX = f"quartet-{os.getpid()}-"
DELAY_SECONDS = 0.001
TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x1, 0x1000


def shell(command: str) -> None:
    subprocess.run(command, shell=True, check=True)


def relay(ports: dict[bytes, int]) -> None:
    on_the_way: collections.deque[tuple[float, bytes]] = collections.deque()
    while True:
        wait = max(0.0, on_the_way[0][0] - time.monotonic()) if on_the_way else None
        for port in select.select(list(ports.values()), [], [], wait)[0]:
            with contextlib.suppress(OSError):  # its namespace is gone at the end
                on_the_way.append((time.monotonic() + DELAY_SECONDS, os.read(port, 1 << 16)))
        while on_the_way and on_the_way[0][0] <= time.monotonic():
            packet = on_the_way.popleft()[1]
            if (destination := packet[16:20]) in ports:
                os.write(ports[destination], packet)


@contextlib.contextmanager
def network() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        ports = {}
        for host in HOSTS:
            space = PREFIX + host
            shell(f"ip netns add {space}")
            stack.callback(shell, f"ip netns del {space}")
            port = ports[bytes(map(int, host.split(".")))] = os.open("/dev/net/tun", os.O_RDWR)
            fcntl.ioctl(port, TUNSETIFF, struct.pack("16sH", b"quartet0", IFF_TUN | IFF_NO_PI))
            shell(f"ip link set quartet0 netns {space} && ip -n {space} addr add {host}/24 dev quartet0 && "
                  f"ip -n {space} link set quartet0 mtu 9000 up && ip -n {space} link set lo up")
        threading.Thread(target=relay, args=(ports,), daemon=True).start()
        yield


def launch(folder: Path, *program: str | Path) -> subprocess.Popen[str]:
    # It stands in for ssh. Open MPI tells machines apart by their names.
    agent = folder / "agent"
    agent.write_text(f'#!/bin/sh\nhost=$1; shift\nexec ip netns exec {PREFIX}$host unshare -u sh -c "hostname rank${{host##*.}}; $*"\n')
    agent.chmod(0o755)
    settings = {"plm_rsh_agent": agent, "pml": "ob1", "btl": "self,tcp", "btl_tcp_if_include": "quartet0",
                "oob_tcp_if_include": "quartet0", "mpi_yield_when_idle": 1}
    words = ["ip", "netns", "exec", PREFIX + HOSTS[0], "timeout", "120", "mpirun", "--allow-run-as-root", "--bind-to", "none",
             "--host", ",".join(HOSTS), "-x", "OMP_NUM_THREADS=1"]
    words += [str(word) for setting in settings.items() for word in ("--mca", *setting)]
    return subprocess.Popen([*words, *program], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def require(holds: bool, what: str, details: str) -> None:
    if not holds:
        sys.exit(f"error: it is false that {what}:\n{details}")
    print(what)


def check_answers(build: Path, folder: Path) -> None:
    for name in ("kinds", "sweeps", "meshes", "gaps"):
        source, plain, program = ROOT / f"testsuite/lit/ranks/{name}.cpp", folder / "plain", folder / name
        subprocess.run(["c++", "-fopenmp", source, "-o", plain], check=True)
        subprocess.run([build / "bin/quartet-c++", "--mpi", source, "-o", program], check=True)
        printed, errors = launch(folder, program).communicate()
        require(printed == subprocess.check_output([plain], text=True), f"{name}.cpp gives the plain program's output", errors)


def check_kill(build: Path, folder: Path) -> None:
    program = folder / "cg"
    subprocess.run([build / "bin/quartet-c++", "--mpi", "-O2", ROOT / "examples/distributed_cg.cpp", "-o", program], check=True)
    printed, errors = launch(folder, program, "stencil7:30").communicate()
    require("\nverified" in printed, "conjugate gradients is verified", printed + errors)

    job = launch(folder, program, "stencil5:1000")
    time.sleep(6)
    processes = subprocess.check_output(["ip", "netns", "pids", PREFIX + HOSTS[2]], text=True).split()
    (rank,) = (int(each) for each in processes if Path(f"/proc/{each}/exe").resolve() == program)
    os.kill(rank, signal.SIGKILL)
    start = time.monotonic()
    errors = job.communicate()[1]
    require(job.returncode not in (0, 124) and "rank 2" in errors,
            f"killing a rank ends the job, after {time.monotonic() - start:.1f} s, with status {job.returncode} and a message", errors)


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    folder = build / "network"
    folder.mkdir(exist_ok=True)
    with network():
        check_answers(build, folder)
        check_kill(build, folder)


main()
