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

import h5py
import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOImage import vtkPNGReader
from vtkmodules.vtkIOXML import vtkXMLImageDataReader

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

    def test_a_checkpoint_is_as_documented(self):
        folder = self.run_stencil((37, 11, 23), "--checkpoint", "c.h5", launcher=MPIRUN)
        with h5py.File(folder / "c.h5") as file:
            self.assertEqual((file.attrs["yoke_checkpoint"], file.attrs["step"]), (1, STEPS))
            self.assertEqual(json.loads(file.attrs["problem"])["size"], [37, 11, 23])
            values = file["temperature"][...]
            self.assertEqual(file["temperature"].attrs["crc32"], zlib.crc32(values.tobytes()))
        np.testing.assert_allclose(values, expected_field(37, 11, 23), rtol=0, atol=1e-14)


unittest.main()
