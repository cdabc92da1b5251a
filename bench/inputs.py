"""The files that the benchmark's jobs read. Each is made when a job first names it."""

import json
import random
import re
import subprocess
from pathlib import Path

from runs import capture, tool

Alignment = dict[str, str]
DIFFUSIVITY, DX = 0.0952984, 0.1
PULSE, PULSED_NODES = 50, 16


def simulate(taxa: int, sites: int) -> tuple[Alignment, str]:
    """JC69 with two rates, down a tree of random splits. Returns the tree too, as Newick."""
    generator = random.Random(1)
    lineages = [("<root>", generator.choices("ACGT", k=sites))]
    tree = "<root>;"
    while len(lineages) < taxa:
        name, parent = lineages.pop(generator.randrange(len(lineages)))
        for side in "lr":
            child = parent.copy()
            for _ in range(int(sites * generator.expovariate(15))):
                fast = generator.random() < 0.7
                site = generator.randrange(sites // 2 if fast else sites)
                child[site] = generator.choice("ACGT")
            lineages.append((f"<{side}{name[1:]}", child))
        tree = tree.replace(name, f"({lineages[-2][0]}:0.05,{lineages[-1][0]}:0.05)")
    for number, (name, _) in enumerate(lineages):
        tree = tree.replace(name, f"t{number}")
    return {f"t{number}": "".join(states) for number, (_, states) in enumerate(lineages)}, tree


def read_alignment(path: Path) -> Alignment:
    """FASTA, or PHYLIP with a line for each taxon."""
    text = path.read_text(encoding="utf-8")
    records = text.split(">")[1:] if text.startswith(">") else text.splitlines()[1:]
    return {words[0]: "".join(words[1:]) for words in map(str.split, records) if words}


def nexus(alignment: Alignment) -> str:
    rows = "".join(f"{name} {states}\n" for name, states in alignment.items())
    size = f"ntax={len(alignment)} nchar={len(next(iter(alignment.values())))}"
    header = f"#NEXUS\nbegin data;\ndimensions {size};\nformat datatype=dna gap=- missing=?;\n"
    return f"{header}matrix\n{rows};\nend;\n"


def tissue(nodes: list[int]) -> str:
    """A plane wave along x."""
    stimulus = {"box": [[0], [(PULSED_NODES - 1) * DX]], "amplitude": PULSE}
    size = [(count - 1) * DX for count in nodes]
    return json.dumps({"size": size, "dx": DX, "diffusivity": DIFFUSIVITY, "stimuli": [stimulus]})


def make(name: str, yoke: str, peers: Path) -> bool:
    """Put a file in the working folder. False if it comes from one that `peers` lacks."""
    path = Path(name)
    if path.exists():
        return True
    if size := re.fullmatch(r"(\d+)x(\d+)", path.stem):
        alignment, tree = simulate(int(size[1]), int(size[2]))
        path.with_suffix(".nex").write_text(nexus(alignment), encoding="utf-8")
        path.with_suffix(".nwk").write_text(tree, encoding="utf-8")
    elif path.suffix == ".nex":
        sources = [peers / f"{path.stem}{suffix}" for suffix in (".fasta", ".phy")]
        for source in filter(Path.exists, sources):
            path.write_text(nexus(read_alignment(source)), encoding="utf-8")
    elif path.suffix == ".json":
        path.write_text(tissue(list(map(int, re.findall(r"\d+", name)))), encoding="utf-8")
    elif path.suffix == ".mtx":
        with path.open("wb") as file:
            subprocess.run([tool(yoke, "matrices"), *path.stem.split("-")], stdout=file, check=True)
    else:
        app, count = path.stem.split("-")
        option = f"--atoms={count}" if app == "lj" else f"--bodies={count}"
        method = [] if app == "lj" else ["--method=tree"]
        capture([yoke, app, option, *method, "--steps=0", "--sched=cpu", f"--output={name}"])
    return path.exists()


def expand(job: str, yoke: str, peers: Path) -> list[str]:
    """A job's words, with each @NAME made. Empty if one cannot be."""
    made = all(make(name, yoke, peers) for name in re.findall(r"@(\S+)", job))
    return job.replace("@", "").split() if made else []
