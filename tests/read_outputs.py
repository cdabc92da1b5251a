"""Opens the command's output with other programs' readers: VTK's, and h5py.

python read_outputs.py YOKE
"""

import json
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOImage import vtkPNGReader
from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLPolyDataReader

YOKE = str(Path(sys.argv.pop()).resolve())
MPIRUN = ["mpirun", "--oversubscribe", "--allow-run-as-root", "-n", "3"]
STEPS = 6


def expected_field(nx, ny, nz):
    """Steps the scheme plainly, from the documented start."""
    modes = [np.cos(np.pi * (np.arange(n) + 0.5) / n) if n > 1 else [1] for n in (nz, ny, nx)]
    field = 1 + np.einsum("i,j,k->ijk", *modes)
    for _ in range(STEPS):
        padded = np.pad(field, 1, mode="edge")
        around = sum(np.roll(padded, way, axis) for way in (-1, 1) for axis in range(3))
        field = field + (around[1:-1, 1:-1, 1:-1] - 6 * field) / 8
    return field


def read(reader, path):
    reader.SetFileName(str(path))
    reader.Update()
    image = reader.GetOutput()
    values = vtk_to_numpy(image.GetPointData().GetScalars())
    return image, values.reshape(image.GetDimensions()[::-1] + values.shape[1:])


def read_all(path):
    image, first = read(vtkXMLImageDataReader(), path)
    data = image.GetPointData()
    arrays = [data.GetArray(index) for index in range(data.GetNumberOfArrays())]
    return {array.GetName(): vtk_to_numpy(array).reshape(first.shape) for array in arrays}


class Outputs(unittest.TestCase):
    def run_stencil(self, size, *options, launcher=()):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        job = ["stencil", "--size", "x".join(map(str, size)), "--steps", str(STEPS), "--quiet"]
        subprocess.run([*launcher, YOKE, *job, *options], cwd=folder, check=True, timeout=100)
        return folder

    def test_vtk_reads_the_field(self):
        cases = [
            ((37, 11, 23), "double", ()),
            ((16, 1, 3), "single", ()),
            ((211, 197, 103), "double", MPIRUN),
        ]
        for size, precision, launcher in cases:
            options = ["--output", "f.vti", "--precision", precision]
            folder = self.run_stencil(size, *options, launcher=launcher)
            image, values = read(vtkXMLImageDataReader(), folder / "f.vti")
            self.assertEqual(image.GetPointData().GetScalars().GetName(), "temperature")
            self.assertEqual(image.GetOrigin(), (0.5, 0.5, 0.5))
            self.assertEqual(values.dtype, precision)
            tolerance = 10 * np.finfo(values.dtype).eps
            np.testing.assert_allclose(values, expected_field(*size), rtol=0, atol=tolerance)

    def test_the_picture_is_lighter_where_the_floor_is_hotter(self):
        folder = self.run_stencil((40, 25, 9), "--output", "f.PNG", launcher=MPIRUN)
        _, pixels = read(vtkPNGReader(), folder / "f.PNG")
        self.assertEqual(pixels.shape, (1, 25 * 13, 40 * 13, 3))
        lightness = pixels[0, ::13, ::13] @ [0.3, 0.6, 0.1]
        floor = expected_field(40, 25, 9)[0]
        self.assertGreater(np.corrcoef(lightness.ravel(), floor.ravel())[0, 1], 0.99)

    def test_a_long_or_flat_plane_has_a_picture(self):
        for size, shape in [((9001, 2, 2), (1, 3001)), ((1, 1, 1), (512, 512))]:
            folder = self.run_stencil(size, "--output", "f.png")
            self.assertEqual(read(vtkPNGReader(), folder / "f.png")[1].shape[1:3], shape)

    def test_the_cavity_has_its_fields_at_the_nodes(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        job = ["vorticity", "--size=35", "--output=f.vti", "--output=f.png", "--quiet"]
        subprocess.run([*MPIRUN, YOKE, *job], cwd=folder, check=True, timeout=100)
        image, _ = read(vtkXMLImageDataReader(), folder / "f.vti")
        np.testing.assert_allclose(image.GetBounds(), (0, 1, 0, 1, 0, 0), atol=1e-15)
        psi, omega, u, v = (
            vtk_to_numpy(image.GetPointData().GetArray(name)).reshape(35, 35)
            for name in ("psi", "omega", "u", "v")
        )
        inner = (slice(1, -1),) * 2
        along_y, along_x = np.gradient(psi, 1 / 34)
        around = sum(np.roll(psi, way, axis) for way in (-1, 1) for axis in range(2))
        np.testing.assert_allclose(u[inner], along_y[inner], atol=1e-14)
        np.testing.assert_allclose(v[inner], -along_x[inner], atol=1e-14)
        np.testing.assert_allclose(omega[inner], 34**2 * (4 * psi - around)[inner], atol=1e-6)
        np.testing.assert_allclose(omega[-1, 1:-1], -2 * 34**2 * psi[-2, 1:-1] - 68)
        np.testing.assert_allclose(omega[1:-1, 0], -2 * 34**2 * psi[1:-1, 1])
        _, pixels = read(vtkPNGReader(), folder / "f.png")
        lightness = pixels[0, ::15, ::15] @ [0.3, 0.6, 0.1]
        self.assertGreater(np.corrcoef(lightness.ravel(), psi.ravel())[0, 1], 0.99)

    def run_in(self, folder, *words, launcher=()):
        command = [*launcher, YOKE, *words, "--quiet", "--report=r.json"]
        subprocess.run(command, cwd=folder, check=True, timeout=100)
        return json.loads((folder / "r.json").read_text())

    def follow(self, page):
        """A folder with the page's example as in.json."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        text = (Path(__file__).parent.parent / "docs" / page).read_text()
        (folder / "in.json").write_text(text.split("```json")[1].split("```")[0])
        return folder

    def test_numpy_writes_a_heart_and_vtk_reads_its_maps(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        z, y, x = np.indices((4, 9, 13))
        mask = ((x - 6) ** 2 + (y - 4) ** 2 > 4) * (1 + (x < 3))
        fibres = np.stack([np.cos(z), np.sin(z), 0.5 + 0 * z], -1).astype("f4")
        fibres[mask == 0] = np.nan
        settings = {"mask": "m.npy", "fibres": "f.npy", "duration": 130, "dx": 0.25}
        settings |= {"model": "lr91", "conductances": {"CaL": 0}, "probes": [[3, 0.5, 0.75]]}
        settings |= {"stimuli": [{"label": 2, "amplitude": 80}], "diffusivity": [0.2, 0.1]}
        (folder / "in.json").write_text(json.dumps(settings))
        times = []
        for kind, order, launcher in (("u1", "C", ()), (">i4", "F", ()), ("f8", "C", MPIRUN)):
            np.save(folder / "m.npy", mask.astype(kind, order=order))
            np.save(folder / "f.npy", fibres.astype(">f8" if order == "F" else "f4", order=order))
            outputs = [
                "--output=a.vti",
                "--output=s&t.pvd",
                "--output=t.csv",
                "--snapshot-every=65",
            ]
            report = self.run_in(folder, "cardiac", "in.json", *outputs, launcher=launcher)
            times += report["result"]["activation_ms"]
        np.testing.assert_allclose(times, times[0], rtol=1e-9)

        maps = read_all(folder / "a.vti")
        for values in maps.values():
            np.testing.assert_array_equal(np.isnan(values), mask == 0)
        self.assertAlmostEqual(maps["activation"][3, 2, 12], times[0], 5)
        trace = np.loadtxt(folder / "t.csv", delimiter=",", skiprows=1)
        ended = trace[trace[:, 1] > -70][-1, 0]
        self.assertAlmostEqual(maps["apd"][3, 2, 12] + times[0], ended + 0.5, delta=0.5)
        series = ElementTree.parse(folder / "s&t.pvd").findall(".//DataSet")
        self.assertEqual([float(entry.get("timestep")) for entry in series], [0, 65, 130])
        middle = read_all(folder / series[1].get("file"))["voltage"]
        self.assertAlmostEqual(middle[3, 2, 12], trace[65, 1], 4)

    def test_the_cardiac_example_has_its_scar(self):
        folder = self.follow("cardiac.md")
        self.run_in(folder, "cardiac", "in.json", "--steps=100", "--output=a.png")
        _, pixels = read(vtkPNGReader(), folder / "a.png")
        scar = (pixels == 255).all(axis=-1).mean()
        self.assertAlmostEqual(scar, np.pi * 2 / (12.2 * 8.2), delta=0.003)

    def test_the_calcium_examples_fields_hold_its_traces(self):
        folder = self.follow("calcium.md")
        report = self.run_in(folder, "calcium", "in.json", "--output=f.vti", launcher=MPIRUN)
        fields = {name: values.astype("f8") for name, values in read_all(folder / "f.vti").items()}
        self.assertEqual(fields["region"].shape, (42, 42, 60))
        np.testing.assert_array_equal(np.isnan(fields["calcium"]), fields["region"] > 1)
        fluorescence = np.nanmean(fields["fluo"]) / (25 * 0.14 / 1.14)
        self.assertAlmostEqual(fluorescence - 1, report["result"]["amplitude"], 6)
        at_rest = 900 + 6390 * 900 / (900 + 65000 / 102)
        lost = np.nansum(at_rest - fields["sr_calcium"] - fields["calsequestrin"])
        ions = lost * 12**3 * 6.02214e-7
        self.assertAlmostEqual(ions, report["result"]["released_ions"], delta=0.01)

    def test_vtk_reads_the_galaxies_as_they_move(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        job = ["nbody", "--case=galaxies", "--bodies=4503", "--method=tree", "--dt=0.01"]
        job += [
            "--steps=2",
            "--snapshot-every=1",
            *(f"--output=g.{e}" for e in ("pvd", "png", "csv")),
        ]
        self.run_in(folder, *job, launcher=MPIRUN)
        series = ElementTree.parse(folder / "g.pvd").findall(".//DataSet")
        self.assertEqual([float(entry.get("timestep")) for entry in series], [0, 0.01, 0.02])
        places = []
        for entry in series:
            reader = vtkXMLPolyDataReader()
            reader.SetFileName(str(folder / entry.get("file")))
            reader.Update()
            cloud = reader.GetOutput()
            self.assertEqual(cloud.GetNumberOfVerts(), 4503)
            places.append(vtk_to_numpy(cloud.GetPoints().GetData()))
        bodies = np.loadtxt(folder / "g.csv", delimiter=",", skiprows=1)
        mass, velocity = (
            vtk_to_numpy(cloud.GetPointData().GetArray(a)) for a in ("mass", "velocity")
        )
        np.testing.assert_array_equal(np.column_stack([mass, places[2]]), bodies[:, :4])
        np.testing.assert_allclose((places[2] - places[1]) / 0.01, velocity, atol=1e-11)
        self.assertAlmostEqual(mass.sum(), 1)
        _, pixels = read(vtkPNGReader(), folder / "g.png")
        columns = (pixels[0] != pixels[0, 0, 0]).any(axis=-1).sum(axis=0)
        self.assertGreater(min(columns[:200].max(), columns[312:].max()), 3 * columns[256])

    def test_a_checkpoint_is_as_documented(self):
        folder = self.run_stencil((37, 11, 23), "--checkpoint", "c.h5", launcher=MPIRUN)
        with h5py.File(folder / "c.h5") as file:
            self.assertEqual((file.attrs["yoke_checkpoint"], file.attrs["step"]), (1, STEPS))
            self.assertEqual(json.loads(file.attrs["problem"])["size"], [37, 11, 23])
            values = file["temperature"][...]
            self.assertEqual(file["temperature"].attrs["crc32"], zlib.crc32(values.tobytes()))
        np.testing.assert_allclose(values, expected_field(37, 11, 23), rtol=0, atol=1e-14)


unittest.main()
