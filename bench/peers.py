"""Other programs' rates on a case. Each function yields those of the programs that it finds."""

import importlib.util
import math
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import inputs
import mrbayes
import myokit_peer
import portable
from runs import capture, mpirun, rate_of, tool
from trial import Trial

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
thermo_modify norm no format float %.12g
run {steps}
"""


@dataclass(frozen=True)
class Peer:
    name: str
    rate: float
    goal: float  # for Yoke's rate over its own
    against: str = "H"


def find(pattern: str, text: str, program: object) -> re.Match[str]:
    return re.search(pattern, text) or sys.exit(f"{program} did not print {pattern}")


def check(program: str, answer: float, own: float) -> None:
    if not math.isclose(answer, own, rel_tol=1e-8):
        sys.exit(f"{program} has {answer!r}, but Yoke has {own!r}")


def sample(trial: Trial) -> Iterator[Peer]:
    if (path := trial.args.peers / "nbody").exists():
        given = trial.once("H")["parameters"]
        double = given["precision"] == "double"
        options = ["-benchmark", f"-numbodies={given['bodies']}", *["-fp64"] * double]
        rate = find(r"([\d.]+) billion interactions", capture([str(path), *options]), path)
        yield Peer("NVIDIA's sample", 1e9 * float(rate[1]), 2 if double else 1.7)


def npb(trial: Trial) -> Iterator[Peer]:
    for name, file, goal, against in (("NPB-GPU", "gpu", 2, "H"), ("NPB-CPP", "omp", 1.5, "C")):
        if (path := trial.args.peers / f"npb-{file}.{trial.job[-1][-1]}").exists():
            text = capture([str(path)])
            find(r"Verification\s*=\s*SUCCESSFUL", text, path)
            rate = float(find(r"Mop/s total\s*=\s*([\d.]+)", text, path)[1])
            yield Peer(name, rate, goal, against)


def cusparse(trial: Trial) -> Iterator[Peer]:
    if trial.gpus:
        command = [tool(trial.args.yoke, "cg_cusparse"), trial.job[-1], "1e-100"]
        seconds, _, norm = map(float, capture(command).split())
        own = trial.once("H")
        check("cuSPARSE", norm, own["result"]["solution_norm"])
        yield Peer("cuSPARSE", 1 / seconds, 2 if own["parameters"]["rows"] < 100_000 else 1.3)


def plain(trial: Trial) -> Iterator[Peer]:
    """Its rate is of sweeps, and the better of plain launches and a graph."""
    if trial.gpus:
        given = trial.once("H")["parameters"]
        sweeps = trial.steps(0.1, 1) * given["sweeps"]
        text = capture([tool(trial.args.yoke, "jacobi_plain"), str(given["size"]), str(sweeps)])
        yield Peer("a sweep a kernel", max(map(float, text.split())) / given["sweeps"], 2)


def frameworks(trial: Trial) -> Iterator[Peer]:
    seconds = 0.3 * trial.args.seconds
    for name, rate in portable.rates(trial.args.peers, trial.job, seconds, trial.args.yoke).items():
        yield Peer(name, rate, 2, "C" if name.endswith("-host") else "H")


def lammps(trial: Trial) -> Iterator[Peer]:
    """With a rank on each core, and the best of some skins."""
    if not shutil.which("lmp"):
        return
    atoms, steps = trial.once("C")["parameters"]["atoms"], 200
    data = f"lj-{atoms}.data"
    inputs.make(data, trial.args.yoke, trial.args.peers)
    own = Trial(trial.args, trial.case, ["lj", data], trial.cores, 0).run(["--sched=cpu"], steps)
    seconds = math.inf
    for skin in LAMMPS_SKINS:
        Path("lj.in").write_text(LAMMPS_INPUT.format(data=data, skin=skin, steps=steps), "utf-8")
        command = ["lmp", "-sf", "opt", "-log", "none", "-in", "lj.in"]
        text = capture([*mpirun(trial.cores), *command])
        end = find(r"(\S+)\s+Loop time of (\S+)", text, "lmp")
        check("LAMMPS", float(end[1]), own["result"]["potential_energy"])
        seconds = min(seconds, float(end[2]))
    yield Peer("LAMMPS", atoms * steps / seconds, 2, "C")


def bayes(trial: Trial) -> Iterator[Peer]:
    data = trial.job[-1]
    goal = 4 if data == "DS1.nex" else 10
    for name, setup in mrbayes.setups(trial.args.peers, trial.gpus > 0).items():
        # It is timed from one sample to another, so a slow set-up takes more of them.
        every = 100 if rate_of(trial.once("C")) > 200 else 10
        rate, _ = mrbayes.run(setup, data, every, 2 * trial.args.seconds)
        if trial.gpus:
            yield Peer(name, rate, goal)
        if not setup.beagle:
            yield Peer(f"{name}, against C", rate, 2, "C")


def myokit(trial: Trial) -> Iterator[Peer]:
    model = trial.args.peers / "tp06.cellml"
    if trial.gpus and model.exists() and importlib.util.find_spec("myokit"):
        side = math.isqrt(trial.once("H")["parameters"]["nodes"])
        steps = trial.steps(0.2, 1)
        rate, mean = myokit_peer.time_sheet(str(model), side, steps)
        own = trial.run([f"--dt={myokit_peer.DT}"], steps + 3)["result"]["mean_mv"]
        if not abs(mean - own) < 0.1:
            sys.exit(f"Myokit's mean voltage is {mean}, but Yoke's is {own}")
        yield Peer("Myokit", rate, 2)


PEERS = {
    "portable": frameworks,
    "mrbayes": bayes,
    **{peer.__name__: peer for peer in (sample, npb, cusparse, plain, lammps, myokit)},
}
