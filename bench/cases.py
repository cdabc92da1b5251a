"""What the benchmark runs. In a job, @NAME is a file that inputs.py makes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    """The least that a unit of an app's rate takes, which sets its ceiling."""

    bytes: float = 0
    operations: float = 0
    precision: str = "double"
    each: str = ""  # a key of the result, by which the operations are multiplied


@dataclass(frozen=True)
class Case:
    name: str
    job: str
    steps: int = 0  # that take an H100 about a second; 0 for a job of fixed length
    lead: float = 40  # about how many times as long they take 16 cores
    cost: Cost = Cost()
    parts: str = "split starpu"
    peers: str = ""
    goal: float = 0  # for H
    cpu_goal: float = 0  # for C, in updates for every 16 bytes that the cores can copy

    @property
    def app(self) -> str:
        return self.job.split()[0]

    @property
    def stride(self) -> int:
        """The steps in an iteration of its loop, or about so many."""
        return {"stencil": 4, "lj": 8}.get(self.app, 1)


ALONE = "alone"  # only H and the peers
WHOLE = "command"
ALL = "split starpu slowed half"
SLOWED = "split starpu slowed"
HALF = "split starpu half"
GAINS = "split starpu gain half"

CELL = Cost(bytes=4)  # read and written once in four steps
PAIR = Cost(operations=10)
WALK = Cost(operations=13, precision="single", each="interactions")
ATOM = Cost(bytes=96, operations=935)  # 55 neighbours
NODE = Cost(bytes=32)
SWEPT = Cost(bytes=32, operations=160)
MOP = Cost(bytes=5e6)
TP06 = Cost(bytes=304)
VOXEL = Cost(bytes=42.6)
PARTIAL = Cost(operations=36)

TREE = "nbody --method=tree --precision=single --bodies="
JACOBI = "vorticity --poisson=jacobi --size="
MATRIX = "cg --tolerance=1e-100 @"  # so that even an easy system takes hundreds of iterations
MC3 = "mc3 --model=GTR+G --seed=1 --samplefreq=100 --overwrite @"
LNL = "lnl --alpha=0.5 --tree=@{0}.nwk @{0}.nex"
SPARK = "calcium --case=spark --dx="
GRAVITY = "--softening=0.05 --dt=0.01"

CASES = [
    Case("stencil 37³", "stencil --size=37", 700_000, 8, CELL, peers="portable"),
    Case("stencil 256³", "stencil --size=256", 24_000, 30, CELL, peers="portable"),
    Case("stencil 500³", "stencil --size=500", 3600, 30, CELL, "slowed"),
    Case("stencil 768³", "stencil --size=768", 1100, 30, CELL, HALF, "portable", 3e11, 1.5),
    Case("gravity, 1,000", "nbody --bodies=1000", 145_000, 7, PAIR),
    Case("gravity, 40,009", "nbody --bodies=40009", 950, 60, PAIR, SLOWED),
    Case("gravity, 262,144", "nbody --bodies=262144", 44, 60, PAIR, "split gain half", "sample"),
    Case(
        "gravity, 262,144, single",
        "nbody --bodies=262144 --precision=single",
        90,
        60,
        Cost(operations=8.5, precision="single"),
        "split gain",
        "sample",
    ),
    Case("tree, 30,000", TREE + "30000", 1300, 10, WALK),
    Case("tree, 1 million", TREE + "1e6", 190, 50, WALK, ALL),
    Case("tree, 4 million", TREE + "4e6", 52, 60, WALK, "split", goal=125e6),
    Case("tree, 16 million", TREE + "16e6", 12, 60, WALK, ALONE),
    Case("tree, 64 million", TREE + "64e6", 3, 60, WALK, ALONE),
    Case("lj, 10,000", "lj --atoms=10000", 38_000, 7, ATOM, peers="lammps", goal=250e6),
    Case("lj, 100,000", "lj --atoms=100000", 18_000, 30, ATOM, peers="lammps"),
    Case("lj, 1 million", "lj --atoms=1e6", 2800, 45, ATOM, "slowed"),
    Case("lj, 4 million", "lj --atoms=4e6", 800, 50, ATOM, HALF, goal=2e9),
    Case(
        "lj, all pairs of 10,000",
        "lj --atoms=10000 --method=all-pairs",
        12_000,
        80,
        Cost(operations=80_000),
        "split",
        "portable",
    ),
    Case("multigrid 129²", "vorticity --size=129", 50_000, 3, NODE),
    Case("multigrid 1,000²", "vorticity --size=1000", 19_000, 20, NODE),
    Case("multigrid 4,097²", "vorticity --size=4097", 2200, 35, NODE, ALL),
    Case("multigrid 8,193²", "vorticity --size=8193", 600, 35, NODE, ALONE),
    Case("Jacobi 257²", JACOBI + "257", 68_000, 8, SWEPT, ALONE, "plain portable"),
    Case("Jacobi 8,193²", JACOBI + "8193", 340, 35, SWEPT, "split slowed", "plain portable"),
    Case("CG, class A", "cg --class=A", 1800, 3, MOP, peers="npb portable"),
    Case("CG, class B", "cg --class=B", 550, 15, MOP, peers="npb portable"),
    Case("CG, class C", "cg --class=C", 270, 25, MOP, ALL, "npb portable", 500_000),
    *(
        Case(f"CG, {kind}, {rows:,}", f"{MATRIX}{kind}-{rows}.mtx", parts=ALONE, peers="cusparse")
        for rows in (50_000, 2_000_000)
        for kind in ("banded", "scattered", "uneven")
    ),
    Case("cable, 201 nodes", "cardiac --case=cable", 250_000, 1, TP06),
    Case("sheet, 1,000²", "cardiac @sheet-1000-1000.json", 7800, 35, TP06, SLOWED, "myokit"),
    Case("tissue, 200³", "cardiac @box-200-200-200.json", 950, 35, TP06, GAINS, goal=6e9),
    Case("calcium, one channel", "calcium --case=opening", 30_000, 5, VOXEL),
    Case("calcium, 12 nm", SPARK + "12", 2700, 20, VOXEL),
    Case("calcium, 6 nm", SPARK + "6", 370, 22, VOXEL, "slowed"),
    Case("calcium, 3 nm", SPARK + "3", 48, 22, VOXEL, "split half", goal=30e9),
    Case("mc3, 12 x 898", MC3 + "12x898.nex", 33_000, 1.2),
    Case("mc3, DS1", MC3 + "DS1.nex", 24_000, 2, peers="mrbayes"),
    Case("mc3, carnivores", MC3 + "carnivores.nex", 11_000, 13, peers="mrbayes"),
    Case("mc3, 100 x 50,000", MC3 + "100x50000.nex", 2500, 40, parts=ALL, peers="mrbayes"),
    *(
        Case(f"lnl, {taxa} x {sites:,}", LNL.format(f"{taxa}x{sites}"), cost=PARTIAL)
        for taxa, sites in ((12, 898), (60, 10_000), (100, 50_000))
    ),
    *(
        Case(name, job, parts=WHOLE)
        for name, job in {
            "the least job": "stencil --size=8 --steps=1",
            "256³ cells, 1,000 steps, to `.vti`": "stencil --steps=1000 --output=out.vti",
            "65,536 bodies, CSV to CSV": f"nbody @nbody-65536.csv {GRAVITY} --output=out.csv",
            "the tree, 1 million, to `.png`": f"{TREE}1e6 --output=out.png",
            "100,000 atoms from a file, 1,000 steps, 11 frames": (
                "lj @lj-100000.data --steps=1000 --output=out.lammpstrj"
            ),
            "the steady cavity, to `.png`": "vorticity --re=1000 --output=out.png",
            "2 million scattered rows, solved to a file": (
                "cg @scattered-2000000.mtx --output=out.mtx"
            ),
            "Niederer's slab, to `.vti`": "cardiac --case=niederer --output=out.vti",
            "one channel's opening, to `.png`": "calcium --output=out.png",
            "10,000 generations of 12 x 898": f"{MC3}12x898.nex --ngen=10000",
            "the likelihood of 100 x 50,000": LNL.format("100x50000"),
        }.items()
    ),
]
