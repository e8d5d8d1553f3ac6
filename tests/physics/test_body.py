import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gambol.physics.humanoid import ANGLES, LINKS, SKELETON, Poses
from gambol.physics.mjcf import TO_MUJOCO
from gambol.physics.poses import ACTION_WIDTH, path_of, to_poses, to_rows
from gambol.physics.simulator import MujocoSimulator

seeds = st.integers(0, 2**31)


@pytest.fixture(scope="module")
def simulator(humanoid):
    return MujocoSimulator(humanoid)


def random_poses(seed, count=3, height_m=1.0):
    rng = np.random.default_rng(seed)
    root = rng.normal(size=(count, 3)) * (1, 0, 1) + (0, height_m, 0)
    turns = Rotation.random(count, rng=rng).as_matrix()
    return Poses(root, turns, rng.uniform(0, 1.2, (count, len(ANGLES))))


def in_the_air(simulator, heading_deg=0):
    turn = Rotation.from_euler("y", heading_deg, degrees=True).as_matrix()
    poses = Poses(np.array([[0, 5.0, 0]]), turn[None], np.zeros((1, len(ANGLES))))
    return simulator.start(poses, poses)


def loaded(simulator, state, actions=None):
    data = mujoco.MjData(simulator.model)
    data.qpos, data.qvel = state[simulator.qpos], state[simulator.qvel]
    if actions is not None:
        data.ctrl = simulator.controls(state[None], actions)[0]
    mujoco.mj_forward(simulator.model, data)
    mujoco.mj_subtreeVel(simulator.model, data)
    return data


@given(seeds)
def test_joints_angles_and_clearance_agree_with_mujoco(humanoid, simulator, seed):
    poses = random_poses(seed, 1, height_m=0.05)
    states, animation = simulator.start(poses, poses), humanoid.animation(poses)
    data = loaded(simulator, states[0])

    sites = np.array([data.site(name).xpos for name in SKELETON.joint_names])
    # The MJCF holds nine digits.
    np.testing.assert_allclose(sites @ TO_MUJOCO, animation.positions[0], atol=1e-7)
    np.testing.assert_allclose(data.actuator_length[6:], poses.angles[0], atol=1e-7)
    np.testing.assert_allclose(simulator.read(states)[0].angles, poses.angles, atol=1e-7)
    assert data.contact.dist.min() == pytest.approx(humanoid.lowest_m(animation)[0], abs=1e-7)


def test_the_body_has_a_human_mass_and_stands_along_z(simulator):
    data = mujoco.MjData(simulator.model)
    mujoco.mj_forward(simulator.model, data)
    assert simulator.model.body_mass.sum() == pytest.approx(70)
    assert 1.4 < data.site("head").xpos[2] < 1.8
    assert data.site("left_foot").xpos[0] > data.site("left_ankle").xpos[0]


def test_with_no_assistance_it_falls_as_a_stone_does(simulator):
    states = in_the_air(simulator)
    for _ in range(10):
        states = simulator.step(states, np.zeros((1, ACTION_WIDTH)))
    np.testing.assert_allclose(simulator.read(states)[1][0, :3], (0, -9.81 / 2, 0), atol=1e-6)


def test_the_force_on_the_pelvis_is_capped_and_acts_where_the_body_faces(simulator):
    actions = np.zeros((1, ACTION_WIDTH))
    actions[0, 2] = 50
    after = simulator.step(in_the_air(simulator, heading_deg=90), actions)
    velocity = loaded(simulator, after[0]).subtree_linvel[1] @ TO_MUJOCO
    # A first-order integrator keeps momentum only roughly while the joints give.
    np.testing.assert_allclose(velocity, np.array([0.3, -1, 0]) * 9.81 * 0.05, atol=2e-3)


def test_no_motor_passes_its_limit(simulator):
    data = loaded(simulator, in_the_air(simulator)[0], np.full((1, ACTION_WIDTH), 2.5))
    limits = [LINKS[joint].limit_nm for joint, _ in ANGLES]
    np.testing.assert_allclose(data.actuator_force[6:], limits)
    cap = 0.3 * 70 * 9.81
    np.testing.assert_allclose(np.linalg.norm(data.actuator_force[:6].reshape(2, 3), axis=1), cap)


def test_threads_and_neighbours_change_nothing(humanoid, simulator, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    poses = random_poses(0, 7, height_m=0.5)
    states, actions = simulator.start(poses, poses), np.zeros((7, ACTION_WIDTH))
    alone = [simulator.step(states[n : n + 1], actions[:1])[0] for n in range(7)]
    np.testing.assert_array_equal(MujocoSimulator(humanoid).step(states, actions), alone)


@pytest.mark.parametrize("fault", ["speed", "state", "action"])
def test_only_the_body_that_diverges_is_marked(simulator, fault, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    states, actions = in_the_air(simulator).repeat(3, 0), np.zeros((3, ACTION_WIDTH))
    {"action": actions}.get(fault, states)[1, -1] = 1e12 if fault == "speed" else np.nan
    after = simulator.step(states, actions)
    assert np.isnan(after[1]).all()
    assert np.isfinite(after[::2]).all()
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")


@given(seeds)
def test_rows_forget_only_where_a_clip_starts(humanoid, seed):
    poses, before = random_poses(seed, 5), np.array([0, 0, 1, 2, 3])
    rows = to_rows(poses, poses[before], humanoid)
    again = to_poses(rows, *path_of(rows))

    # float32 rows allow no better.
    moved = Rotation.from_matrix(poses.turn[0] @ again.turn[0].T)
    np.testing.assert_allclose(moved.as_rotvec()[::2], 0, atol=1e-4)
    np.testing.assert_allclose(moved.as_matrix() @ again.turn, poses.turn, atol=1e-4)
    start = poses.root[0] * (1, 0, 1)
    np.testing.assert_allclose(moved.apply(again.root) + start, poses.root, atol=1e-4)
    np.testing.assert_allclose(to_rows(again, again[before], humanoid), rows, atol=1e-4)
