"""The baseline for the simulator: MuJoCo throwing the same hull, until it is still."""

import mujoco
import numpy as np

SCENE = """<mujoco><option timestep="0.001"/>
<asset><mesh name="hull" vertex="{}"/></asset>
<worldbody><geom type="plane" size="0 0 1" friction="0.2"/>
<body><freejoint/><geom type="mesh" mesh="hull" friction="0.2" solref="0.004 0.5"/></body>
</worldbody></mujoco>"""


def settled_throws(job):
    """How many of the throws came to rest within three seconds. The points are in mm."""
    points, rolls, seed = job
    points = (points - points.mean(axis=0)) / 1000
    model = mujoco.MjModel.from_xml_string(SCENE.format(" ".join(map(str, points.ravel()))))
    data, chance, settled = mujoco.MjData(model), np.random.default_rng(seed), 0
    for _ in range(rolls):
        mujoco.mj_resetData(model, data)
        data.qpos[2:] = [0.1, *chance.normal(size=4)]
        data.qvel[:] = chance.normal(size=6) * [0.5, 0.5, 0.5, 50, 50, 50]
        for _ in range(150):
            mujoco.mj_step(model, data, 20)
            if np.abs(data.qvel * [100, 100, 100, 1, 1, 1]).max() < 0.5:
                settled += 1
                break
    return settled
