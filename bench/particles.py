#!/usr/bin/env python3
"""Times the tree of yoke nbody and yoke lj, and compares the second with LAMMPS.

    bench/particles.py tree [N,...]      Plummer spheres, in single precision
    bench/particles.py lj [N,...]        melts, with their list builds
    bench/particles.py small             10,000 atoms for 2,500 steps, by both methods
    bench/particles.py lammps [N,...]    on the cores, against `lmp` with a rank on each

bench/split.py checks the promises of the split.
"""

import argparse
import math
import os
import re
import sys
import tempfile
from pathlib import Path

from runs import Report, capture, make_parser, print_goal, run_for_json

FOUR_MILLION = 4_000_000
LAMMPS_STEPS = 300
LAMMPS_SKINS = (0.3, 0.4, 0.6)
LAMMPS_INPUT = """units lj
pair_style lj/cut 2.5
read_data {data}
pair_coeff 1 1 1 1
neighbor {skin} bin
neigh_modify every 1 delay 0 check yes
timestep 0.005
fix moving all nve
thermo_style custom step pe
thermo_modify norm no format float %.10g
run {steps}
"""


def sizes(args: argparse.Namespace, default: int) -> list[int]:
    return [int(float(word)) for word in args.sizes.split(",")] if args.sizes else [default]


def run(args: argparse.Namespace, scheduler: str, *job: str) -> Report:
    report = run_for_json([args.yoke, *job, f"--sched={scheduler}", "--no-cache"])
    rate, seconds = report["rate"], report["seconds"]
    print(
        f"{' '.join(job[1:3]):34}{scheduler:9}{rate['value'] / 1e6:8.1f} M {rate['unit']}"
        f" for {seconds['compute']:.3f} s of {seconds['total']:.2f}"
    )
    return report


def steps_for(work: float, count: int, scheduler: str) -> str:
    return f"--steps={math.ceil(work / count / (50 if scheduler == 'cpu' else 1))}"


def time_tree(args: argparse.Namespace) -> None:
    for bodies in sizes(args, FOUR_MILLION):
        for scheduler in args.schedulers.split(","):
            job = [f"--bodies={bodies}", steps_for(2e8, bodies, scheduler), "--precision=single"]
            report = run(args, scheduler, "nbody", *job, "--method=tree")
            rate = report["rate"]["value"]
            print(
                f"  {1e12 / rate / math.log2(bodies):.0f} ps for each N log2 N;"
                f" force error {report['result']['force_error_p99']:.1e}"
            )
            if bodies == FOUR_MILLION and scheduler != "cpu":
                print_goal("", rate / 1e6, 125)


def time_melt(args: argparse.Namespace) -> None:
    for atoms in sizes(args, FOUR_MILLION):
        for scheduler in args.schedulers.split(","):
            report = run(
                args, scheduler, "lj", f"--atoms={atoms}", steps_for(4e9, atoms, scheduler)
            )
            if atoms == FOUR_MILLION and scheduler != "cpu":
                print_goal("", report["rate"]["value"] / 1e9, 2)


def time_small(args: argparse.Namespace) -> None:
    for method in ("cells", "all-pairs"):
        for scheduler in args.schedulers.split(","):
            job = ["lj", "--atoms=10000", f"--method={method}", "--steps=2500"]
            seconds = run(args, scheduler, *job)["seconds"]["compute"]
            if method == "cells" and scheduler != "cpu":
                print_goal("0.1 s over that", 0.1 / seconds, 1)


def run_lammps(data: Path, skin: float, ranks: int) -> tuple[float, str]:
    """The seconds of its loop, and its last potential energy."""
    script = data.with_suffix(".in")
    script.write_text(LAMMPS_INPUT.format(data=data, skin=skin, steps=LAMMPS_STEPS), "utf-8")
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(ranks)]
    text = capture([*launcher, "lmp", "-sf", "opt", "-log", "none", "-in", str(script)])
    found = re.search(r"(\S+)\s+Loop time of (\S+)", text)
    if not found:
        sys.exit("LAMMPS printed no loop time")
    return float(found[2]), found[1]


def compare_lammps(args: argparse.Namespace) -> None:
    cores = len(os.sched_getaffinity(0))
    for atoms in sizes(args, 32000):
        with tempfile.TemporaryDirectory() as folder:
            data = Path(folder, "melt.data")
            capture([args.yoke, "lj", f"--atoms={atoms}", "--steps=0", f"--output={data}"])
            seconds, energy = min(run_lammps(data, skin, cores) for skin in LAMMPS_SKINS)
            job = ["lj", f"--steps={LAMMPS_STEPS}", "--dt=0.005", "--cutoff=2.5", str(data)]
            report = run(args, "cpu", *job)
        print(
            f"LAMMPS, {atoms} atoms on {cores} ranks: {atoms * LAMMPS_STEPS / seconds / 1e6:.2f} M;"
            f" energy {energy} against {report['result']['potential_energy']:.10g}"
        )
        print_goal("over LAMMPS", seconds / report["seconds"]["compute"], 2)


def main() -> None:
    actions = {"tree": time_tree, "lj": time_melt, "small": time_small, "lammps": compare_lammps}
    parser = make_parser(__doc__)
    parser.add_argument("action", choices=actions)
    parser.add_argument("sizes", nargs="?")
    parser.add_argument("--schedulers", default="gpu,adaptive", help="with commas (gpu,adaptive)")
    args = parser.parse_args()
    actions[args.action](args)


if __name__ == "__main__":
    main()
