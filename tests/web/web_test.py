"""What `emit --to wgsl` writes gives the reference's bits in Chromium, whose compiler is not that of `webgpu`.

Usage: web_test.py BUILD_FOLDER [TEST...]. It exits with 77 if Chromium is absent. $SAMEBITS_SCREENSHOT names a PNG file
for a picture of the example.
"""

import json
import os
import random
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from browser import open_folder

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(sys.argv.pop(1)).resolve()
CHROMIUM = shutil.which("chromium")


def samebits(*arguments, cwd=None):
    done = subprocess.run(
        [BUILD / "bin/samebits", *map(str, arguments)], capture_output=True, text=True, cwd=cwd, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def floats(count):
    generator = random.Random(1)
    return struct.pack(f"<{count}f", *(generator.getrandbits(24) / 2**24 for _ in range(count)))


def words(texts):
    return struct.pack(f"<{len(texts)}I", *(int(text, 16) for text in texts))


def npy(data, dtype, shape):
    header = f"{{'descr': '{dtype}', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data


class Example(unittest.TestCase):
    def test_the_page_shows_the_digest_of_the_reference(self):
        example = ROOT / "examples/web"
        command = re.search(r"<!-- samebits (.*) -->", (example / "index.html").read_text())[1].split()
        self.assertIn("reference", command)
        expected = json.loads(samebits(*command, "--json", cwd=example))["digest"]

        with open_folder(CHROMIUM, BUILD / "web") as page:
            page.evaluate("import('./attractor.js').then(() => {})")
            shown = {
                name: page.evaluate(f"document.getElementById('{name}').textContent")
                for name in ("verdict", "steps", "digest", "expected")
            }
            lit = page.evaluate(
                "picture.getContext('2d').getImageData(0, 0, 512, 512).data.filter((x, n) => n % 4 < 3 && x > 64).length"
            )
            if path := os.environ.get("SAMEBITS_SCREENSHOT"):
                Path(path).write_bytes(page.screenshot())
        self.assertEqual(
            shown, {"verdict": "The same bits.", "steps": "1000 of 1000", "digest": expected, "expected": expected}
        )
        self.assertGreater(lit, 10000)


class InBrowser(unittest.TestCase):
    maxDiff = 2000

    def setUp(self):
        self.page = self.enterContext(open_folder(CHROMIUM, HERE))
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def shader(self, text):
        path = self.folder / "shader.comp"
        path.write_text("#version 450\n" + text)
        return path

    def in_browser(self, emit, bindings, groups=(1,), constants=None, textures=None, entry="main"):
        """`bindings` and `textures` are by "set.binding". The zeros are bound where the header says."""
        code = samebits("emit", "--to", "wgsl", *emit)
        zeros = {
            f"0.{number}": bytes(16) for number in re.findall(r"zero bytes at @group\(0\) @binding\((\d+)\)", code)
        }
        job = {"code": code, "entryPoint": entry, "constants": constants or {}, "groups": groups, "bindings": []}
        for slot, data in (bindings | zeros).items():
            group, number = map(int, slot.split("."))
            job["bindings"].append(
                {"group": group, "binding": number, "hex": data.hex(), **(textures or {}).get(slot, {})}
            )
        results = self.page.evaluate(f"import('./engine.js').then((engine) => engine.run({json.dumps(job)}))")
        return dict(zip(bindings, map(bytes.fromhex, results), strict=False))

    def on_reference(self, kernel, inputs, output, *options):
        for slot, data in inputs.items():
            (self.folder / slot).write_bytes(data)
        files = [f"--in={slot}={self.folder / slot}" for slot in inputs]
        samebits("run", kernel, "--device=reference", *files, f"--out={output}={self.folder / 'out'}", *options)
        return (self.folder / "out").read_bytes()

    def assert_same(self, found, expected):
        self.assertTrue(any(expected))
        self.assertEqual(found.hex(" ", -4), expected.hex(" ", -4))


class Cases(InBrowser):
    def test_each_gives_its_expected_bits(self):
        for kernel in sorted((ROOT / "tests/cases").glob("*.comp")):
            with self.subTest(kernel.stem):
                case = json.loads(kernel.with_suffix(".json").read_text())
                expected = words(case["expected"])
                found = self.in_browser(
                    [kernel], {"0.0": words(case["input"]), "0.1": bytes(len(expected))}, case["groups"]
                )
                self.assertEqual(found["0.1"].hex(" ", -4), expected.hex(" ", -4))


class BenchmarkKernels(InBrowser):
    def test_each_gives_the_bits_of_the_reference(self):
        for name, sizes in json.loads((ROOT / "bench/kernels/sizes.json").read_text()).items():
            with self.subTest(name):
                kernel, size = ROOT / f"bench/kernels/{name}.comp", sizes["test"]
                bindings = {"0.0": floats(size["input_words"]), "0.1": bytes(size["output_bytes"])}
                expected = self.on_reference(kernel, bindings, "0.1", "--groups", ",".join(map(str, size["groups"])))
                self.assert_same(self.in_browser([kernel], bindings, size["groups"])["0.1"], expected)


class Interfaces(InBrowser):
    def test_overrides_uniforms_and_push_constants(self):
        kernel = self.shader("""
            layout(local_size_x_id = 7) in;
            layout(constant_id = 1) const int shift = -3;
            layout(constant_id = 2) const float gain = 0.1;
            layout(constant_id = 3) const bool flips = false;
            layout(constant_id = 4) const uint divisor = 0;
            layout(set = 1, binding = 2) buffer Out { float results[]; };
            layout(binding = 5) uniform Scene { float bias; vec2 table[3]; };
            layout(push_constant) uniform Push { uint first; float last; };
            shared float ring[2 * gl_WorkGroupSize.x + shift - (shift - 1)];
            void main() {
              uint i = gl_LocalInvocationID.x;
              ring[2 * i] = table[(first + i) % 4].y * gain + bias;
              barrier();
              float x = ring[flips ? ring.length() - 3 - 2 * i : 40] + last + float(shift << 30) * 1e-9;
              results[gl_GlobalInvocationID.x] = x + float(7 / divisor + gl_NumWorkGroups.x + results.length());
            }""")
        bindings = {"1.2": bytes(44), "0.5": floats(16)}
        for constants in ({}, {7: 6, 1: 5, 2: 0.75, 3: 1, 4: 2}):
            with self.subTest(constants):
                options = [f"--spec={number}={value}" for number, value in constants.items()]
                expected = self.on_reference(
                    kernel, bindings, "1.2", "--groups=2", "--set=first=2", "--set=last=0.5", *options
                )
                pushed = {"0.6": struct.pack("<If8x", 2, 0.5)}
                self.assert_same(self.in_browser([kernel], bindings | pushed, [2], constants)["1.2"], expected)

    def test_atomics_bytes_and_subgroups(self):
        kernel = self.shader("""
            #extension GL_EXT_shader_explicit_arithmetic_types : require
            #extension GL_KHR_shader_subgroup_arithmetic : require
            layout(local_size_x = 40) in;
            layout(binding = 0) buffer Out { int least; uint swapped; uint8_t bytes[40]; double sums[]; };
            void main() {
              uint i = gl_LocalInvocationIndex;
              atomicMin(least, 5 - int(i));
              atomicCompSwap(swapped, i == 3 ? 0 : 1, 9);
              for (uint n = 0; n < i % 3; ++n) bytes[i] += uint8_t(subgroupAdd(i));
              sums[i] = 1.0lf / double(i);
            }""")
        bindings = {"0.0": bytes(48 + 320)}
        self.assert_same(self.in_browser([kernel], bindings)["0.0"], self.on_reference(kernel, bindings, "0.0"))

    def test_the_deepest_nesting_that_is_not_refused(self):
        opening = "".join(f"if (x[{n}] < 2) {{ x[{n}] += {n};\n" for n in range(59))
        kernel = self.shader(
            f"layout(binding = 0) buffer X {{ int x[]; }}; void main() {{ {opening} atomicMin(x[60], -1); {'}' * 59} }}"
        )
        bindings = {"0.0": bytes(256)}
        self.assert_same(self.in_browser([kernel], bindings)["0.0"], self.on_reference(kernel, bindings, "0.0"))

    def test_storage_textures(self):
        every_byte = bytes(range(256)) + bytes(range(128))
        halves = struct.pack("<96e", *(n * 1.7e-6 if n % 2 else -n / 3 for n in range(96)))
        for glsl, webgpu, dtype, channels, data, image, view, shape in [
            ("rgba8", "rgba8unorm", "|u1", 4, every_byte, "image2D", "2d", (12, 8)),
            ("rgba8_snorm", "rgba8snorm", "|i1", 4, every_byte, "image3D", "3d", (3, 4, 8)),
            ("rgba16f", "rgba16float", "<f2", 4, halves, "image2DArray", "2d-array", (2, 3, 4)),
            ("rgba16i", "rgba16sint", "<i2", 4, every_byte, "iimage2D", "2d", (8, 6)),
            ("rg32ui", "rg32uint", "<u4", 2, every_byte[:64], "uimage1D", "1d", (1, 8)),
            ("r32f", "r32float", "<f4", 1, floats(12), "image2D", "2d", (3, 4)),
        ]:
            with self.subTest(glsl):
                place = {"1d": "int", "2d": "ivec2"}.get(view, "ivec3")
                kernel = self.shader(f"""
                    layout(binding = 0, {glsl}) uniform readonly {image} source;
                    layout(binding = 1, {glsl}) uniform {image} target;
                    void main() {{
                      {place} p = {place}(gl_GlobalInvocationID), mirrored = imageSize(source) - 1 - p;
                      imageStore(target, p, imageLoad(source, mirrored) * 2 / 3 {"+ imageLoad(target, p)" if channels == 1 else ""});
                    }}""")
                size = [*reversed(shape), 1][:3]
                groups = [size[0] + 1, *size[1:]]
                array = npy(data, dtype, (*shape, channels))
                expected = self.on_reference(
                    kernel, {"0": array, "1": array}, "1", "--groups", ",".join(map(str, groups))
                )
                textures = {slot: {"format": webgpu, "size": size, "view": view} for slot in ("0.0", "0.1")}
                found = self.in_browser([kernel], dict.fromkeys(textures, data), groups, textures=textures)
                self.assert_same(found["0.1"], expected)

    def test_a_profile_gives_the_same_bits_if_its_probe_passes(self):
        kernel = ROOT / "bench/kernels/nbody.comp"
        bindings = {"0.0": floats(1024), "0.1": bytes(4096)}
        self.assertEqual(self.in_browser(["--probe=portable"], {"0.0": bytes(16)})["0.0"][0], 1)
        if self.in_browser(["--probe=f32"], {"0.0": bytes(16)})["0.0"][0] != 1:
            self.skipTest("this SwiftShader has no exact f32")
        self.assert_same(
            self.in_browser([kernel, "--profile=f32"], bindings)["0.1"], self.on_reference(kernel, bindings, "0.1")
        )


if __name__ == "__main__":
    if CHROMIUM is None:
        print("Chromium is not installed")
        sys.exit(77)
    unittest.main()
