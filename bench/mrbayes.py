#!/usr/bin/env python3
"""MrBayes under GTR+G, with 2 runs of 4 chains. By itself, it compares effective samples.

    bench/mrbayes.py FOLDER DS1.nex
    bench/mrbayes.py --seconds 3600 FOLDER 100x2000.nex      (simulated, of taxa x sites)

FOLDER is from bench/build-mrbayes, and also holds the alignment as .fasta or .phy. MrBayes is timed
from its first sample to its last, which leaves out its start. ESS is the sum over the runs, by
Yoke's sump, of the tree length or of the likelihood if that is less. Runs must be long enough to
converge.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import inputs
from runs import PATIENCE, capture, make_parser, mpirun, rate_of, run_for_json

RUNS, CHAINS = 2, 4
BEAGLE = "set usebeagle=yes beagledevice=gpu beagleprecision=single beaglescaling=dynamic;"


@dataclass(frozen=True)
class Setup:
    program: Path
    ranks: int
    beagle: bool


def setups(folder: Path, gpu: bool) -> dict[str, Setup]:
    ranks = min(RUNS * CHAINS, len(os.sched_getaffinity(0)))
    ways = {"MrBayes": Setup(folder / "mb-mpi", ranks, False)}
    for count in (1, ranks) * gpu:
        ways[f"MrBayes, BEAGLE x {count}"] = Setup(folder / "mb-beagle", count, True)
    return {name: setup for name, setup in ways.items() if setup.program.exists()}


def write_script(data: str, commands: str) -> None:
    block = f"set autoclose=yes nowarn=yes;\nexecute {data};\nlset nst=6 rates=gamma;"
    script = f"#NEXUS\nbegin mrbayes;\n{block}\n{commands}\nend;\n"
    Path("script.nex").write_text(script, encoding="utf-8")


def write_mcmc(data: str, generations: int, every: int, before: str = "") -> None:
    for path in Path().glob("chains.*"):
        path.unlink()
    write_script(data, f"{before}\nmcmc ngen={generations} samplefreq={every} filename=chains;")


def last_sample() -> int:
    """The generation that the last run has got to; -1 before its first sample."""
    path = Path(f"chains.run{RUNS}.p")
    lines = path.read_text(encoding="utf-8").split("\n")[2:-1] if path.exists() else []
    return int(lines[-1].split()[0]) if lines else -1


def run(setup: Setup, data: str, every: int, seconds: float) -> tuple[float, int]:
    """Its generations in a second, and in all."""
    write_mcmc(data, 10**9, every, BEAGLE * setup.beagle)
    marks = [(-1, time.monotonic())]
    plugins = f"{setup.program.parent}/beagle/lib:{os.environ.get('LD_LIBRARY_PATH', '')}"
    command = [*mpirun(setup.ranks), str(setup.program), "script.nex"]
    with (
        Path("peer.log").open("wb") as log,
        subprocess.Popen(
            command, stdout=log, env=os.environ | {"LD_LIBRARY_PATH": plugins}
        ) as peer,
    ):
        while len(marks) < 3 or marks[-1][1] - marks[1][1] < seconds:
            if time.monotonic() - marks[-1][1] > PATIENCE:
                peer.terminate()
                sys.exit(f"{setup.program} has stalled")
            if peer.poll() is not None:
                sys.exit(f"{' '.join(command)}: status {peer.returncode}")
            if (generation := last_sample()) > marks[-1][0]:
                marks.append((generation, time.monotonic()))
            time.sleep(0.01)
        peer.terminate()
    if setup.beagle and b"CUDA" not in Path("peer.log").read_bytes():
        sys.exit("MrBayes did not use BEAGLE on the GPU")
    return (marks[-1][0] - marks[1][0]) / (marks[-1][1] - marks[1][1]), last_sample()


def show(name: str, yoke: str, data: str, rate: float, generations: int) -> None:
    write_script(data, "sump filename=chains;")
    capture([yoke, "mc3", "script.nex", "--sched", "cpu"])
    rows = [line.split() for line in Path("chains.pstat").read_text(encoding="utf-8").splitlines()]
    size = RUNS * min(float(row[7]) for row in rows if row[0] in ("LnL", "TL"))
    print(
        f"{name:10}{size:8.0f} in {generations} generations, or {size * rate / generations:.3g}/s"
    )


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("alignment")
    parser.add_argument("--seconds", type=float, default=120, help="of MrBayes's run (120)")
    args = parser.parse_args()
    setup = setups(args.folder, gpu=False).get("MrBayes")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        if not setup or not inputs.make(args.alignment, args.yoke, args.folder):
            sys.exit(f"{args.folder} must hold mb-mpi and the alignment")
        rate, generations = run(setup, args.alignment, 100, args.seconds)
        show("MrBayes", args.yoke, args.alignment, rate, generations)
        write_mcmc(args.alignment, generations, 100)
        rate = rate_of(run_for_json([args.yoke, "mc3", "script.nex", "--no-cache"]))
        show("Yoke", args.yoke, args.alignment, rate, generations)


if __name__ == "__main__":
    main()
