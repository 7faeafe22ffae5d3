"""The dam break in SPlisHSPlasH: `splishsplash.py FOLDER SPACING SECONDS`.

Writes the positions to FOLDER ten times a simulated second, and its figures to FOLDER/summary.json:
the library fills standard output with its log.
"""

import ctypes
import itertools
import json
import sys
import time
from pathlib import Path

import numpy as np

TANK = np.array([4, 3, 1.5])
WATER = np.array([1, 1.5, 1.5])
FRAME_SECONDS = 0.1
DFSPH, VOLUME_MAPS = 4, 2


def write_cube(path: Path) -> None:
    """A cube of side 1 around the origin, with its triangles facing out."""
    lines = [f"v {x} {y} {z}" for x, y, z in itertools.product((-0.5, 0.5), repeat=3)]
    for a, b, c, d in ((1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)):
        lines += [f"f {a} {b} {c}", f"f {a} {c} {d}"]
    path.write_text("\n".join(lines) + "\n")


def scene(cube: Path, spacing: float) -> dict[str, object]:
    return {
        "Configuration": {
            "particleRadius": spacing / 2,
            "simulationMethod": DFSPH,
            "boundaryHandlingMethod": VOLUME_MAPS,
            "gravitation": [0, -9.81, 0],
            "timeStepSize": 0.005,
            "cflMethod": 1,
            "cflFactor": 2.5,
            "cflMaxTimeStepSize": 0.01,
            "DFSPH": {"maxError": 0.8, "maxIterations": 100, "enableDivergenceSolver": False},
        },
        "Materials": [{"id": "Fluid", "density0": 1000, "viscosityMethod": 0}],
        "RigidBodies": [
            {
                "geometryFile": str(cube),
                "translation": (TANK / 2).tolist(),
                # These walls push from further off than half a spacing, so they stand back.
                "scale": (TANK + 2 * 0.75 * spacing).tolist(),
                "isDynamic": False,
                "isWall": True,
                "mapInvert": True,
                "mapThickness": 0.0,
                "mapResolution": [40, 30, 15],
            }
        ],
        # A block's first particles lie one spacing inside its corner.
        "FluidBlocks": [{"denseMode": 0, "start": [-spacing / 2] * 3, "end": (WATER + spacing / 2).tolist()}],
    }


def main() -> None:
    folder, spacing, seconds = Path(sys.argv[1]).resolve(), float(sys.argv[2]), float(sys.argv[3])
    if sys.platform == "linux":
        # The wheel crashes on import unless OpenGL is loaded first.
        ctypes.CDLL("libGL.so.1", ctypes.RTLD_GLOBAL)
    import pysplishsplash as sph

    write_cube(folder / "cube.obj")
    (folder / "scene.json").write_text(json.dumps(scene(folder / "cube.obj", spacing)))
    simulator = sph.Exec.SimulatorBase()
    simulator.init(
        sceneFile=str(folder / "scene.json"),
        outputDir=str(folder / "log"),
        useCache=False,
        useGui=False,
        initialPause=False,
    )
    simulator.initSimulation()
    water, clock = sph.Simulation.getCurrent().getFluidModel(0), sph.TimeManager.getCurrent()

    stepping, frame, since = 0.0, 1, 0.0
    compressions: list[float] = []

    def after_step() -> None:
        nonlocal stepping, frame, since
        # The first step follows the set-up, so the clock starts after it.
        stepping += time.perf_counter() - since if since else 0
        if clock.getTime() >= frame * FRAME_SECONDS - 1e-6:
            particles = range(water.numActiveParticles())
            densities = np.array([water.getDensity(index) for index in particles])
            compressions.append(np.maximum(densities / 1000 - 1, 0).mean())
            positions = [water.getPosition(index) for index in particles]
            np.array(positions, "<f4").tofile(folder / f"{frame:06}.f32")
            frame += 1
        since = time.perf_counter()

    simulator.addTimeStepCB(after_step)
    simulator.setValueFloat(simulator.STOP_AT, seconds)
    simulator.runSimulation()
    summary = {"stepping_seconds": stepping, "mean_compression": float(np.mean(compressions))}
    (folder / "summary.json").write_text(json.dumps(summary))


if __name__ == "__main__":
    main()
