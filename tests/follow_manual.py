"""Follows the manual word for word, in empty folders, with Yoke installed from its packages.

python3 follow_manual.py BUILD_FOLDER

Where the system allows it, the source, the build and Yoke's cache are hidden from what is run.
"""

import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop(1)).resolve()
SOURCE = Path(__file__).resolve().parent.parent
SETTINGS = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M))
STARPU = SETTINGS["YOKE_STARPU_IN_USE"]
HIDDEN = [BUILD, SOURCE, *([STARPU] if Path(STARPU, "complete").exists() else [])]
UNSHARE = ["unshare", "--map-root-user", "--mount"]
CAN_HIDE = subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0


def blocks(page, language):
    text = (SOURCE / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.M | re.S)


class Manual(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.top = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        packing = ["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", cls.top / "packages"]
        subprocess.run(packing, check=True, stdout=subprocess.DEVNULL)
        shutil.unpack_archive(next(cls.top.glob("packages/*.tar.gz")), cls.top / "unpacked")
        cls.prefix = next(cls.top.glob("unpacked/*"))

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=self.top))

    def shell(self, script, folder=".", hide=True, status=0):
        mounts = [f"mount -t tmpfs none {shlex.quote(str(path))}\n" for path in HIDDEN]
        hide &= CAN_HIDE
        done = subprocess.run(
            [*UNSHARE * hide, "bash", "-e", "-c", "".join(mounts * hide) + script],
            cwd=self.folder / folder,
            env={"CUDAARCHS": "75"}
            | os.environ
            | {
                "PATH": f"{self.prefix}/bin:{os.environ['PATH']}",
                "PKG_CONFIG_PATH": f"{self.prefix}/{SETTINGS['CMAKE_INSTALL_LIBDIR']}/pkgconfig",
                "XDG_CACHE_HOME": str(self.top / "cache"),
                "CMAKE_BUILD_PARALLEL_LEVEL": str(len(os.sched_getaffinity(0))),
                "OMPI_ALLOW_RUN_AS_ROOT": "1",
                "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                "OMPI_MCA_rmaps_base_oversubscribe": "1",
            },
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def report(self, name):
        return json.loads((self.folder / name).read_text())

    def edit(self, name, pattern, replacement):
        path = self.folder / name
        text, count = re.subn(pattern, lambda _: replacement, path.read_text(), count=1)
        self.assertEqual(count, 1)
        path.write_text(text)

    def test_add_a_codelet(self):
        start, run, measure = blocks("add-a-codelet.md", "sh")
        codelet, tasks = blocks("add-a-codelet.md", "c")
        self.shell(start)
        self.edit("rod/codelets.h", r"\Z", codelet)
        self.edit("rod/main.c", r" *const yoke_task step.*\n.*\n", tasks)
        self.assertIn("2 codelets passed --verify", self.shell(run, "rod"))

        report = self.report("rod/run.json")
        devices = {device["name"] for device in report["devices"]}
        self.assertEqual(set(report["codelets"]["radiate"]), devices)
        self.assertEqual("gpu0" in devices, "gpu0" in self.shell("yoke devices"))
        middle = 0
        for _ in range(100):
            middle = (middle + 1e-3) * math.exp(-0.01 * (middle + 1e-3) ** 3)
        self.assertAlmostEqual(report["result"]["middle"], middle, 13)
        self.shell("mpirun -n 2 build/rod --size 100000 --steps 100 --report two.json", "rod")
        on_two = self.report("rod/two.json")["result"]["last_loss"]
        self.assertAlmostEqual(on_two, report["result"]["last_loss"], 10)
        self.assertIn("The answers agree.", self.shell(measure, "rod"))

        self.edit("rod/codelets.h", "YOKE_HALO", "YOKE_READ")
        said = self.shell("cmake --build build >log; build/rod --verify", "rod", status=1)
        self.assertIn(f"```\n{said}```", (SOURCE / "docs/add-a-codelet.md").read_text())

    def test_read_the_split(self):
        self.shell(blocks("split.md", "sh")[0])
        self.assertIn("Splits by hand", (self.folder / "report.html").read_text())

    def test_the_library_through_pkg_config(self):
        (self.folder / "sum.c").write_text(blocks("api.md", "c")[0])
        self.assertEqual(self.shell(blocks("api.md", "sh")[0]), "7\n")

    def test_the_slurm_script_with_mpirun_for_srun(self):
        srun = 'srun() { shift 2; mpirun -n 2 "$@"; }\nSIZE=20\n'
        self.shell(f"{srun}STEPS=4\n{blocks('ranks.md', 'bash')[0]}")
        self.shell(f"{srun}STEPS=9\n{blocks('ranks.md', 'bash')[0]}")
        self.assertEqual(self.report("run.json")["first_step"], 4)

    def test_the_installed_examples_find_starpu(self):
        self.shell(f"cmake -B . -S {self.prefix}/share/doc/yoke/examples")
        said = self.shell("cmake --build . --target 05_starpu_codelet; ./05_starpu_codelet")
        self.assertIn("23324535150", said)

    def test_the_installed_tree_stands_alone(self):
        for path in HIDDEN:
            self.assertNotIn(str(path), self.shell("ldd $(command -v yoke)", hide=False))
            self.shell(f"grep -rIF {shlex.quote(str(path))} {self.prefix}", status=1)
        symbols = self.shell(f"nm -D --defined-only -j $(find {self.prefix} -name 'libyoke*.so')")
        names = [line for line in symbols.split() if not line.endswith(":")]
        self.assertIn("yoke_main", names)
        self.assertEqual([name for name in names if not name.startswith("yoke_")], [])
        self.assertIn(".SS yoke compare", (self.prefix / "share/man/man1/yoke.1").read_text())

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "there is no dpkg")
    def test_the_debian_package(self):
        package = next(self.top.glob("packages/*.deb"))
        self.assertIn("libhwloc", self.shell(f"dpkg-deb --field {package} Depends"))
        self.shell(f"dpkg-deb -x {package} .; usr/bin/yoke stencil --size 30 --report run.json")
        self.assertLess(self.report("run.json")["result"]["max_error"], 1e-13)

    def test_fetch_content(self):
        ignored = shutil.ignore_patterns(".*", *(path.name for path in SOURCE.glob("build*/")))
        shutil.copytree(SOURCE, self.folder / "origin", ignore=ignored)
        who = "-c user.name=test -c user.email=test@invalid"
        self.shell(f"git init -b main; git add .; git {who} commit -m all", "origin")
        self.shell("yoke new rod")
        self.edit("rod/CMakeLists.txt", r"find_package.*\n", blocks("building.md", "cmake")[1])
        # Without optimization or CUDA, since neither bears on how Yoke is found.
        options = f"-DCMAKE_BUILD_TYPE=None -DYOKE_CUDA=OFF -DYOKE_STARPU_ROOT={STARPU}"
        origin = f"-DYOKE_GIT=file://{self.folder}/origin"
        build = "cmake --build build --target rod rod_test"
        self.shell(f"cmake -B build {origin} {options}; {build}", "rod", hide=False)
        self.shell("rm -rf origin rod/build/_deps/yoke-src")
        self.shell(
            "ctest --test-dir build; build/rod --size 1000 --report ../run.json", "rod", hide=False
        )
        self.assertEqual(self.report("run.json")["app"], "rod")


if __name__ == "__main__":
    if not CAN_HIDE:
        print("The source cannot be hidden here, so only the paths in the package are checked")
    unittest.main()
