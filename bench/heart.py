#!/usr/bin/env python3
"""Times yoke cardiac and yoke calcium, and compares the first with Myokit.

    bench/heart.py tissue [MODEL,...]     8 million nodes
    bench/heart.py calcium [NM,...]       a cube of 1.5 um
    bench/heart.py sheet TP06.cellml      against Myokit's OpenCL simulation, in double precision
    bench/heart.py cable TP06.cellml      the velocity, against Myokit's

The last two need `pip install myokit`, and the epicardial ten Tusscher model of 2006 from
the CellML repository. Both programs use Rush-Larsen steps. bench/split.py checks the promises of
the split.
"""

import argparse
import importlib
import json
import math
import tempfile
import time
from pathlib import Path
from types import ModuleType
from typing import Any

from runs import Report, make_parser, print_goal, run_for_json

DIFFUSIVITY, DX, DT = 0.0952984, 0.1, 0.01
PULSE, PULSE_MS, PULSED_NODES = 50, 2, 16
SHEET_NODES = 1024


def run_tissue(args: argparse.Namespace, nodes: list[int], *options: str) -> Report:
    """A plane wave along x."""
    settings = {
        "size": [(count - 1) * DX for count in nodes],
        "dx": DX,
        "diffusivity": DIFFUSIVITY,
        "stimuli": [{"box": [[0], [(PULSED_NODES - 1) * DX]], "amplitude": PULSE}],
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tissue.json")
        path.write_text(json.dumps(settings), encoding="utf-8")
        return run_for_json([args.yoke, "cardiac", str(path), "--no-cache", *options])


def show(name: str, report: Report) -> float:
    rate = float(report["rate"]["value"])
    seconds = report["seconds"]
    print(
        f"{name:8}{report['scheduler']:10}{rate / 1e9:8.3f} G {report['rate']['unit']}"
        f" for {seconds['compute']:.2f} s, after {seconds['setup']:.2f} s"
    )
    return rate


def time_tissue(args: argparse.Namespace) -> None:
    for model in (args.what or "tp06").split(","):
        for scheduler in args.schedulers.split(","):
            steps = 30 if scheduler == "cpu" else 1000
            options = [f"--model={model}", f"--sched={scheduler}", f"--steps={steps}"]
            rate = show(model, run_tissue(args, [200] * 3, *options))
            if model == "tp06" and scheduler != "cpu":
                print_goal("", rate / 1e9, 6)


def time_calcium(args: argparse.Namespace) -> None:
    for dx in map(float, (args.what or "3").split(",")):
        for scheduler in args.schedulers.split(","):
            steps = math.ceil(dx**3 * (0.2 if scheduler == "cpu" else 6))
            options = [f"--dx={dx}", f"--sched={scheduler}", f"--steps={steps}", "--no-cache"]
            rate = show(
                f"{dx:g} nm", run_for_json([args.yoke, "calcium", "--case=spark", *options])
            )
            if dx == 3 and scheduler != "cpu":
                print_goal("", rate / 1e9, 30)


def load_model(myokit: ModuleType, path: str) -> tuple[Any, Any]:
    """The model, coupled and paced as Yoke's is, and its protocol."""
    model = importlib.import_module("myokit.formats").importer("cellml").model(path)
    membrane = model.get("membrane")
    for name in ("pace", "diffusion_current"):
        variable = membrane.add_variable(name)
        variable.set_rhs(0)
        variable.set_binding(name)
    voltage = model.get("membrane.V")
    voltage.set_label("membrane_potential")
    voltage.set_rhs(myokit.Minus(voltage.rhs(), myokit.Name(membrane.get("diffusion_current"))))
    model.get("membrane.i_Stim").set_rhs(f"-{PULSE} * pace")
    protocol = myokit.Protocol()
    protocol.schedule(1, 0, PULSE_MS)
    return model, protocol


def time_sheet(args: argparse.Namespace) -> None:
    myokit = importlib.import_module("myokit")
    model, protocol = load_model(myokit, args.what)
    model.resolve_interdependent_components()
    size = (SHEET_NODES, SHEET_NODES)
    peer = myokit.SimulationOpenCL(
        model, protocol, size, precision=myokit.DOUBLE_PRECISION, rl=True
    )
    peer.set_conductance(DIFFUSIVITY / DX**2, DIFFUSIVITY / DX**2)
    peer.set_paced_cells(PULSED_NODES, SHEET_NODES)
    peer.set_step_size(DT)
    # The first run compiles its kernels, and the second shows what every run spends on its state.
    steps, seconds = 4000, []
    for count in (1, 1, steps + 1):
        start = time.monotonic()
        peer.run(count * DT, log=myokit.LOG_NONE, report_nan=False)
        seconds.append(time.monotonic() - start)
    rate = SHEET_NODES**2 * steps / (seconds[2] - seconds[1])
    print(f"Myokit{rate / 1e9:20.3f} G node-steps/s")
    voltages = peer.state()[:: model.count_states()]
    for scheduler in args.schedulers.split(","):
        report = run_tissue(
            args, list(size), f"--sched={scheduler}", f"--dt={DT}", f"--steps={steps + 3}"
        )
        print_goal("over Myokit", show("tp06", report) / rate, 2)
        mean = sum(voltages) / len(voltages)
        print(f"mean voltage {report['result']['mean_mv']:.2f} against {mean:.2f} mV")


def compare_cable(args: argparse.Namespace) -> None:
    myokit = importlib.import_module("myokit")
    peer = myokit.Simulation1d(*load_model(myokit, args.what), ncells=201, rl=True)
    peer.set_conductance(DIFFUSIVITY / DX**2)
    peer.set_paced_cells(PULSED_NODES)
    peer.set_step_size(DT)
    log = peer.run(30, log=["50.membrane.V", "150.membrane.V"], log_interval=DT)
    times = []
    for name in ("50.membrane.V", "150.membrane.V"):
        trace = log[name]
        after = next(step for step, voltage in enumerate(trace) if voltage >= 0)
        times.append(DT * (after - trace[after] / (trace[after] - trace[after - 1])))
    own = run_for_json([args.yoke, "cardiac", "--case=cable", f"--dt={DT}"])["result"]
    print(f"{own['velocity_m_s']:.6f} m/s against Myokit's {10 / (times[1] - times[0]):.6f}")


def main() -> None:
    actions = {
        "tissue": time_tissue,
        "calcium": time_calcium,
        "sheet": time_sheet,
        "cable": compare_cable,
    }
    parser = make_parser(__doc__)
    parser.add_argument("action", choices=actions)
    parser.add_argument("what", nargs="?")
    parser.add_argument("--schedulers", default="gpu,adaptive", help="with commas (gpu,adaptive)")
    args = parser.parse_args()
    if args.action in ("sheet", "cable") and not args.what:
        parser.error("give the model's CellML file")
    actions[args.action](args)


if __name__ == "__main__":
    main()
