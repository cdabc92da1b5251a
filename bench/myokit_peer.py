#!/usr/bin/env python3
"""Myokit's simulations of the tissue that the benchmark gives yoke cardiac.

    bench/myokit_peer.py TP06.cellml      compares the velocity along a cable

It needs `pip install myokit`, and the epicardial ten Tusscher model of 2006 from the CellML
repository. Both programs use Rush-Larsen steps.
"""

import importlib
import time
from types import ModuleType
from typing import Any

from inputs import DIFFUSIVITY, DX, PULSE, PULSED_NODES
from runs import make_parser, run_for_json

DT, PULSE_MS = 0.01, 2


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


def time_sheet(path: str, side: int, steps: int) -> tuple[float, float]:
    """Its rate with OpenCL in double precision, and the mean voltage after `steps` + 3."""
    myokit = importlib.import_module("myokit")
    model, protocol = load_model(myokit, path)
    model.resolve_interdependent_components()
    size = (side, side)
    peer = myokit.SimulationOpenCL(
        model, protocol, size, precision=myokit.DOUBLE_PRECISION, rl=True
    )
    peer.set_conductance(DIFFUSIVITY / DX**2, DIFFUSIVITY / DX**2)
    peer.set_paced_cells(PULSED_NODES, side)
    peer.set_step_size(DT)
    # The first run compiles its kernels, and the second shows what every run spends on its state.
    seconds = []
    for count in (1, 1, steps + 1):
        start = time.monotonic()
        peer.run(count * DT, log=myokit.LOG_NONE, report_nan=False)
        seconds.append(time.monotonic() - start)
    voltages = peer.state()[:: model.count_states()]
    return side**2 * steps / (seconds[2] - seconds[1]), sum(voltages) / len(voltages)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("model")
    args = parser.parse_args()
    myokit = importlib.import_module("myokit")
    peer = myokit.Simulation1d(*load_model(myokit, args.model), ncells=201, rl=True)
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


if __name__ == "__main__":
    main()
