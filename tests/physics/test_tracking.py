import json
from dataclasses import replace

import mujoco
import numpy as np
import pytest

from gambol.cli.output import OutputOptions
from gambol.cli.track import SimulatedOutput
from gambol.errors import InputError
from gambol.evaluation.tracking import attempt_measures
from gambol.evaluation.tracking_benchmark import TrackingBenchmark
from gambol.motion.motion import Motion
from gambol.motion.rotations import X, Y, about
from gambol.physics.humanoid import SKELETON
from physics.small import motion_of


@pytest.fixture(scope="module")
def wave(corpus, tracker):
    """A motion that starts away from the origin, and the body's attempt at it."""
    motion = Motion(motion_of(corpus, "wave").joints @ about(Y, 1.0).T + (2, 0, -3))
    return motion, tracker.track([motion])[0]


def test_the_body_follows_a_motion_from_where_that_starts(wave):
    motion, performance = wave
    assert performance.succeeded
    assert np.linalg.norm(performance.motion.joints - motion.joints, axis=-1).mean() < 0.2
    assert 0 < performance.assistance.max() <= 0.3 * 70 * 9.81 + 1e-3


def test_plain_mujoco_replays_an_export_exactly(wave, tmp_path):
    performance = wave[1]
    performance.export(tmp_path / "export")

    model = mujoco.MjModel.from_xml_path(str(tmp_path / "export/body.xml"))
    data, replay = mujoco.MjData(model), np.load(tmp_path / "export/replay.npz")
    data.qpos, data.qvel = replay["qpos"][0], replay["qvel"][0]
    for frame, control in enumerate(replay["ctrl"], start=1):
        data.ctrl = control
        mujoco.mj_step(model, data, int(replay["substeps"]))
        np.testing.assert_array_equal(data.qpos, replay["qpos"][frame])
    mujoco.mj_kinematics(model, data)
    joints = np.array([data.site(name).xpos for name in SKELETON.joint_names])
    np.testing.assert_allclose(joints[:, [1, 2, 0]], performance.motion.joints[-1], atol=1e-5)


def test_a_fall_is_reported_with_its_time_and_stays_in_the_motion(corpus, tracker, caplog):
    leaning = Motion(motion_of(corpus, "wave").joints @ about(X, -0.5).T)
    (performance,) = tracker.track([leaning], assist=False)
    heads = performance.motion.joints[:, SKELETON.head, 1]
    assert len(heads) == len(leaning)
    assert heads[-1] < 0.5 < heads[round(20 * performance.fell_at_s)] < heads[0] - 0.3
    assert f"fell at {performance.fell_at_s:.2f} s, with no assistance" in caplog.text
    assert performance.report()["assist_force_n"] == 0


def test_a_diverged_motion_ends_at_its_last_sound_frame(wave, tracker, monkeypatch, caplog):
    step = tracker.simulator.step

    def failing(states, actions):
        return step(states, actions * (np.nan if states[0, 0] > 0.49 else 1))

    monkeypatch.setattr(tracker.simulator, "step", failing)
    (performance,) = tracker.track([wave[0]])
    np.testing.assert_array_equal(performance.motion.joints, wave[1].motion.joints[:11])
    assert not performance.succeeded
    assert "diverged" in caplog.text


def test_measures_of_known_gaps(wave):
    performance = wave[1]
    joints = performance.motion.joints + 0.1 * X
    joints[:, 1:] += 0.022 * X
    measures = attempt_measures(performance, joints)
    assert measures["success"][0]
    assert measures["global_error_mm"][0] == pytest.approx(121, abs=0.01)
    assert measures["joint_error_mm"][0] == pytest.approx(21, abs=0.01)
    assert not attempt_measures(replace(performance, fell_at_s=1.0), joints)["success"][0]

    joints[19] += X
    measures = attempt_measures(performance, joints)
    assert (measures["success"][0], measures["lasted_s"][0]) == (False, 1)


def test_training_beats_both_baselines(corpus, tracker):
    clips = corpus.splits["val"][::2]
    motions = [Motion.from_features(corpus.motions[clip], SKELETON) for clip in clips]
    benchmark = TrackingBenchmark(tracker, clips, motions, seed=0)
    learnt, plain = (benchmark.simulated(True, plain=plain) for plain in (False, True))
    assert learnt["global_error_mm"]["mean"] < plain["global_error_mm"]["mean"]
    assert learnt["penetration_mm"]["mean"] < 5
    foresight = benchmark.foresight()
    assert foresight["world_model_mm"]["mean"] < foresight["constant_velocity_mm"]["mean"]


def test_results_hold_the_report_and_each_export(wave, tmp_path, capsys):
    options = OutputOptions(format="npy", as_json=True)
    output = SimulatedOutput(tmp_path / "out", options, 2, tmp_path / "bodies")
    output.write([wave[1], replace(wave[1], fell_at_s=1.5)], ["a", "b"], [{"seed": 3}] * 2)
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["fell_at_s"], second["fell_at_s"], second["seed"]) == (None, 1.5, 3)
    np.testing.assert_array_equal(np.load(first["path"]), wave[1].motion.joints)
    assert (tmp_path / "bodies/002/body.xml").is_file()


def test_an_export_never_replaces_other_files(wave, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="never overwritten"):
        wave[1].export(tmp_path)
    with pytest.raises(InputError, match="outside"):
        SimulatedOutput(tmp_path / "new/out.npy", OutputOptions(), 1, tmp_path / "new")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
