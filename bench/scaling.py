"""Several ranks of this machine beside build/bench/model, and the model's view of clusters."""

import argparse
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import inputs
from cases import MC3, SPARK
from runs import Report, capture, mpirun, rate_of, run_for_json, tool
from tables import Results, Row, figure, judged, label, table
from trial import later_rate

KEEPS_UP = 0.9
GROUP = 16  # bodies in an item
STRIDE = 4  # the stencil's steps in a pass, and planes in an item
GPU_BYTES = 78 * 2**30
HOST_LINK = {"link_rate": 5e9}  # Between ranks of one host, a message is one thread's copy.
SLOWED = 3  # the factor by which one rank is slowed


@dataclass(frozen=True)
class Job:
    """A box of cells, nodes or voxels; or bodies; or taxa and sites."""

    name: str
    app: str
    size: tuple[int, ...]
    steps: int = 0  # that take 12 cores about a second

    def arguments(self, args: argparse.Namespace) -> list[str]:
        size = "x".join(map(str, self.size))
        job = {
            "stencil": f"stencil --size={size}",
            "nbody": f"nbody --bodies={size}",
            "cardiac": f"cardiac @box-{size.replace('x', '-')}.json",
            "calcium": f"{SPARK}{1512 // self.size[0]}",
            "mc3": f"{MC3}{size}.nex --divide=patterns",
        }[self.app]
        return inputs.expand(job, args.yoke, args.peers)

    def settings(self) -> dict[str, float]:
        """For the model. `held` is the bytes of an item's arrays."""
        more: dict[str, float] = {}
        sent: float
        plane = math.prod(self.size[:2])
        if self.app == "nbody":
            items, work, sent, held = self.size[0] // GROUP, GROUP * plane, 32 * GROUP, 96 * GROUP
            more = {"pairs": 1, "own_cost": 0.63}
        elif self.app == "stencil":
            items, work = self.size[2] // STRIDE, plane * STRIDE**2
            sent, held = 8 * plane * STRIDE, 16 * plane * STRIDE
            more = {"edge_items": 0.375}  # what a stride computes again at each cut
        elif self.app == "mc3":
            items, work, sent = self.size[1] // 32, 0, 0
            held = 32 * 1250 * self.size[0]
            more = {"item_work": 1 / items, "sums": 2, "serial_seconds": 60e-6}
        else:
            sent, held = (8, 260) if self.app == "cardiac" else (19.2, 77)
            items, work, sent, held = self.size[2], plane, sent * plane, held * plane
        shape = {"items": items, "item_work": work, "item_bytes": sent}
        return {**shape, "gpu_items": GPU_BYTES // held, **more}


MEASURED = [
    Job("stencil 768³", "stencil", (768, 768, 768), 40),
    Job("gravity, 32,768", "nbody", (32768,), 18),
    Job("tissue, 100² x 200", "cardiac", (100, 100, 200), 80),
    Job("calcium, 6 nm", "calcium", (252, 252, 252), 12),
    Job("mc3, 100 x 50,000", "mc3", (100, 50_000), 60),
]
# The case whose C and G a prediction starts from, and the job for one GPU. Weak scaling lengthens
# its last axis, and so does strong scaling, once.
PREDICTED = [
    ("stencil 768³", Job("stencil", "stencil", (1024, 1024, 1024))),
    ("gravity, 262,144", Job("gravity", "nbody", (2**17,))),
    ("tissue, 200³", Job("tissue", "cardiac", (400, 400, 400))),
    ("calcium, 3 nm", Job("calcium", "calcium", (504, 504, 504))),
    ("mc3, 100 x 50,000", Job("mc3", "mc3", (100, 50_000))),
]
STRONG_GPUS = 16
CLUSTERS = [(8, 1, 12), (128, 1, 12), (512, 3, 24), (4096, 3, 24)]  # nodes; each's GPUs and cores


def predict(yoke: str, job: Job, **settings: float) -> float:
    words = [f"{name}={value}" for name, value in (job.settings() | settings).items()]
    return float(capture([tool(yoke, "model"), *words]))


def idle_part(trace: Report) -> float:
    """The gaps between the tasks of the busiest device, in the second half of a run."""
    tasks = [event for event in trace["traceEvents"] if event["ph"] == "X"]
    steps = [event for event in tasks if event["name"].startswith("heat_stride")]
    end = max(event["ts"] + event["dur"] for event in steps)
    busy: dict[tuple[int, int], float] = defaultdict(float)
    for event in steps:
        overlap = event["ts"] + event["dur"] - max(event["ts"], end / 2)
        busy[event["pid"], event["tid"]] += max(0, overlap)
    return 1 - max(busy.values()) / float(end / 2)


def measure(args: argparse.Namespace, job: Job) -> dict[str, Report | None]:
    """Every run computes on as many cores as 4 ranks have after MPI's threads; or, on a small
    machine, as 2 have. Goals go by whole runs, and the model by their second halves."""
    if args.cores < 2:
        return {}
    ranks = 4 if args.cores >= 8 else 2
    cores = ranks * max(1, args.cores // ranks - 1)
    steps = math.ceil(1.5 * job.steps * args.seconds)
    command = [args.yoke, *job.arguments(args), f"--steps={steps}", "--no-cache", "--sched=cpu"]

    def run(ranks: int, slow: int = 1, output: str = "--report") -> Report:
        launcher = mpirun(ranks) if ranks > 1 else []
        options = ["--cpu-teams=1", f"--cpus={cores // ranks}", f"--slow=cpu0={slow}"]
        return run_for_json([*launcher, *command, *options], output)

    record: Report = {"cores": cores, "ranks": ranks, "settled": {}}
    for name, way in {"one": (1, 1), "all": (ranks, 1), "slowed": (ranks, SLOWED)}.items():
        report = run(*way)
        record[name], record["settled"][name] = rate_of(report), later_rate(report, steps // 2)
    if job.app == "stencil":
        record["idle"] = idle_part(run(ranks, output="--trace"))
    return {"ranks": record}


def measured_rows(yoke: str, results: Results) -> Iterator[Row]:
    for job in MEASURED:
        if not (record := results.get(f"{job.name}: ranks")):
            continue
        ranks, cores, settled = record["ranks"], record["cores"], record["settled"]
        known = {"core_rate": settled["one"] / cores, "ranks": ranks, "cores": cores / ranks}
        row = [label(results, job.name, record), str(ranks), figure(settled["one"])]
        for name, slow in (("all", 1), ("slowed", SLOWED)):
            model = predict(yoke, job, **known, **HOST_LINK, slow=slow)
            row.append(f"{figure(settled[name])} ({model / settled[name] - 1:+.0%})")
        summed = record["all"] * (ranks - 1 + 1 / SLOWED) / ranks
        ratios = (record["all"] / record["one"], record["slowed"] / summed)
        idle = f"{record['idle']:.1%}" if "idle" in record else ""
        yield [*row, *(judged(ratio, KEEPS_UP) for ratio in ratios), idle]


def predicted_rows(yoke: str, results: Results) -> Iterator[Row]:
    for source, base in PREDICTED:
        record = results.get(f"{source}: split", {})
        if "G" not in record:
            continue
        core, gpu = record["C"] / 16, record["G"]["median"]
        for kind in ("weak", "strong"):
            row = [f"{base.name}, {kind}", " x ".join(f"{count:,}" for count in base.size)]
            for nodes, gpus, cores in CLUSTERS:
                times = nodes * gpus if kind == "weak" else STRONG_GPUS
                job = Job(base.name, base.app, (*base.size[:-1], base.size[-1] * times))
                # A generation of a longer alignment is more work.
                scale = 1 / times if job.app == "mc3" else 1
                shape = {"ranks": nodes, "cores": cores, "gpus": gpus}
                rate = predict(yoke, job, **shape, core_rate=core * scale, gpu_rate=gpu * scale)
                summed = nodes * (cores * core + gpus * gpu) * scale
                row.append(f"{figure(rate)} ({rate / summed:.0%})")
            yield row


def make_tables(yoke: str, results: Results) -> dict[str, str]:
    head = f"job | ranks | on one | on all | one slowed {SLOWED}x | all / one | slowed / sum | idle"
    clusters = (f"{nodes:,} nodes of {gpus} + {cores}" for nodes, gpus, cores in CLUSTERS)
    return {
        "ranks": table(head, measured_rows(yoke, results)),
        "predictions": table(
            f"scaling | unit job | {' | '.join(clusters)}", predicted_rows(yoke, results)
        ),
    }
