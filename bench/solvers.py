#!/usr/bin/env python3
"""Times yoke cg and yoke vorticity beside their peers.

    bench/solvers.py npb B --gpu-peer PATH/cg.B --cpu-peer PATH/cg.B
    bench/solvers.py matrices     against cuSPARSE and cuBLAS, on generated matrices
    bench/solvers.py jacobi       against a kernel of one sweep
    bench/solvers.py multigrid    the time for each node, at growing sizes

The peers of npb are binaries of NAS CG for that class, such as NPB-GPU's and NPB-CPP's. Yoke's
figures are medians, with --no-cache. bench/split.py checks the promises of the split.
"""

import argparse
import math
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from runs import Report, capture, make_parser, print_goal, run_for_json

KINDS = ("banded", "scattered", "uneven")
SMALL = 100_000
TOLERANCE = "1e-100"  # so that even an easy system takes some hundreds of iterations


def reports(args: argparse.Namespace, job: list[str], scheduler: str) -> list[Report]:
    command = [args.yoke, *job, "--no-cache", "--sched", scheduler]
    return [run_for_json(command) for _ in range(args.rounds)]


def median(runs: list[Report], part: str, key: str) -> float:
    return statistics.median(float(run[part][key]) for run in runs)


def tool(args: argparse.Namespace, name: str) -> str:
    return str(Path(args.yoke).parent / "bench" / name)


def peer_mops(path: str) -> float:
    output = capture([path])
    found = re.search(r"Mop/s total\s*=\s*([\d.]+)", output)
    if not found or not re.search(r"Verification\s*=\s*SUCCESSFUL", output):
        sys.exit(f"{path} did not verify")
    return float(found[1])


def time_npb(args: argparse.Namespace) -> None:
    peers = {"cpu": args.cpu_peer, "gpu": args.gpu_peer}
    rates = {kind: peer_mops(path) for kind, path in peers.items() if path}
    for scheduler in args.schedulers.split(","):
        runs = reports(args, ["cg", "--class", args.size or "B"], scheduler)
        mops = median(runs, "result", "mops")
        print(f"{scheduler:10}{mops:10.0f} Mop/s after {median(runs, 'seconds', 'setup'):.2f} s")
        kind = "cpu" if scheduler == "cpu" else "gpu"
        if kind in rates:
            print_goal(f"over {rates[kind]:.0f}", mops / rates[kind], 1.5 if kind == "cpu" else 2)


def time_matrix(args: argparse.Namespace, path: Path, goal: float) -> None:
    seconds, _, norm = map(
        float, capture([tool(args, "cg_cusparse"), str(path), TOLERANCE]).split()
    )
    for scheduler in args.schedulers.split(","):
        runs = reports(args, ["cg", str(path), "--tolerance", TOLERANCE], scheduler)
        if not math.isclose(median(runs, "result", "solution_norm"), norm, rel_tol=1e-8):
            sys.exit(f"{path.stem}: the solutions differ")
        own = 1 / median(runs, "rate", "value")
        reading = path.stat().st_size / median(runs, "result", "reading_seconds")
        print(
            f"{path.stem:18}{scheduler:9}{median(runs, 'result', 'iterations'):6.0f} iterations of"
            f" {1e6 * own:.1f} us against {1e6 * seconds:.1f}; read at {reading / 1e6:.0f} MB/s"
        )
        print_goal("", seconds / own, goal)


def time_matrices(args: argparse.Namespace) -> None:
    sizes = [int(float(word)) for word in (args.size or "2e6,5e4").split(",")]
    with tempfile.TemporaryDirectory() as folder:
        makers = {}
        for rows in sizes:
            for kind in KINDS:
                path = Path(folder, f"{kind}-{rows}.mtx")
                with path.open("wb") as file:
                    command = [tool(args, "matrices"), kind, str(rows)]
                    makers[path, rows] = subprocess.Popen(command, stdout=file)
        if any([maker.wait() for maker in makers.values()]):
            sys.exit("cannot make the matrices")
        for path, rows in makers:
            time_matrix(args, path, 2 if rows < SMALL else 1.3)


def time_jacobi(args: argparse.Namespace) -> None:
    sweeps = 32
    for nodes in map(int, (args.size or "257,8193").split(",")):
        steps = max(20, min(30_000, int(1e10 / nodes**2)))
        peer = capture([tool(args, "jacobi_plain"), str(nodes), str(steps * sweeps // 8)])
        launched, replayed = map(float, peer.split())
        job = ["vorticity", f"--size={nodes}", f"--steps={steps}", "--poisson=jacobi"]
        for scheduler in args.schedulers.split(","):
            rate = sweeps * median(reports(args, job, scheduler), "rate", "value")
            print(
                f"{nodes:6} {scheduler:9}{rate / 1e9:7.1f} G updates/s, transport included, against"
                f" {launched / 1e9:.1f}, or {replayed / 1e9:.1f} from a graph"
            )
            print_goal("", rate / max(launched, replayed), 2)


def time_multigrid(args: argparse.Namespace) -> None:
    for scheduler in args.schedulers.split(","):
        for nodes in map(int, (args.size or "129,1025,2049,3000,4097,8193").split(",")):
            steps = max(5, min(20_000, int((1e9 if scheduler == "cpu" else 1.5e10) / nodes**2)))
            job = ["vorticity", f"--size={nodes}", f"--steps={steps}"]
            rate = median(reports(args, job, scheduler), "rate", "value")
            print(f"{scheduler:9}{nodes:6}{1e12 / rate:10.1f} ps for each node in a step")


def main() -> None:
    actions = {
        "npb": time_npb,
        "matrices": time_matrices,
        "jacobi": time_jacobi,
        "multigrid": time_multigrid,
    }
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("action", choices=actions)
    add("size", nargs="?", help="a class; or rows or nodes, with commas")
    add("--gpu-peer", metavar="PATH")
    add("--cpu-peer", metavar="PATH")
    add("--schedulers", default="gpu,adaptive", help="with commas (gpu,adaptive)")
    add("--rounds", type=int, default=3, help="runs of each of Yoke's (3)")
    args = parser.parse_args()
    actions[args.action](args)


if __name__ == "__main__":
    main()
