import shutil

import numpy as np
import pytest

from corpora import write_kit
from gambol.data.humanml import HumanMLFolder
from gambol.data.store import Statistics
from gambol.errors import InputError
from gambol.motion.features import feature_blocks, joints_to_features
from gambol.motion.skeleton import HUMANML3D, KIT

CLIPS = {"000001": "run", "M000001": "kick", "000002": "jump", "007975": "wave", "000004": "bow"}


@pytest.fixture
def folder(starter, tmp_path):
    folder = tmp_path / "data"
    for name in ("new_joints", "texts"):
        (folder / name).mkdir(parents=True)
    for clip, action in CLIPS.items():
        shutil.copy(starter / f"new_joints/{action}_000.npy", folder / f"new_joints/{clip}.npy")
        (folder / f"texts/{clip}.txt").write_text(f"a {action} café#a/DET#0.0#0.0\n", "utf-8")
    (folder / "train.txt").write_text("000001\nM000001\n000002\n007975\n")
    (folder / "test.txt").write_text("000004\n")
    return folder


def read(folder):
    dataset = HumanMLFolder(folder)
    return dataset, dict(dataset.clips())


def assert_same(first, second, atol=0.0):
    assert (first[0].splits, first[0].captions) == (second[0].splits, second[0].captions)
    for name, features in first[1].items():
        np.testing.assert_allclose(second[1][name], features, atol=atol)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(folder, encoding):
    clean = read(folder)
    for path in folder.rglob("*.txt"):
        text = "\n" + path.read_text("utf-8") + "\n  \n"
        path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    (folder / "texts").rename(folder / "Texts")
    (folder / "train.txt").rename(folder / "TRAIN.TXT")
    saved = read(folder)
    assert_same(clean, saved)
    assert not saved[0].rejects


def test_split_lists_as_spreadsheets_save_them(folder):
    clean = read(folder)
    (folder / "train.txt").write_text('Training clips\n1,\n"m000001"\n000002.npy\n7975\n7975')
    saved = read(folder)
    assert_same(clean, saved)
    assert [reject.clip for reject in saved[0].rejects] == ["Training clips"]


def test_features_alone_or_beside_joints_are_read_as_they_are(folder):
    clean = read(folder)
    (folder / "new_joint_vecs").mkdir()
    for name, features in clean[1].items():
        np.save(folder / f"new_joint_vecs/{name}.npy", features.astype(np.float64))
        np.save(folder / f"new_joints/{name}.npy", np.load(folder / f"new_joints/{name}.npy")[::-1])
    assert_same(clean, read(folder))
    shutil.rmtree(folder / "new_joints")
    assert_same(clean, read(folder))


def test_a_folder_in_centimetres_with_z_up(folder):
    clean = read(folder)
    for path in (folder / "new_joints").iterdir():
        np.save(path, (np.load(path)[..., [0, 2, 1]] * [100, -100, 100])[None])
    assert_same(clean, read(folder), atol=1e-4)


def test_kit_keeps_its_rate_and_units(folder, tmp_path):
    kit = write_kit(folder, tmp_path / "kit")
    (kit / "texts/000002.txt").write_text("a jump#jump/NOUN#0.8#1.6")
    dataset, clips = read(kit)
    assert dataset.skeleton is KIT
    assert 800 < clips["007975"][0, feature_blocks(KIT)["root_height"]].item() < 1100
    assert [c.span for c in dataset.captions if c.clip == "000002"] == [(10, 20)]


def save(array, **options):
    return lambda path: np.save(path, array, **options)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (save(np.full((50, 22, 3), np.nan)), "NaN"),
        (save(np.ones((2, 22, 3))), "has 2 frames"),
        (save(np.ones((50, 17, 3))), "has shape"),
        (save(np.zeros((50, 22, 3))), "fits no person"),
        (save(np.full((50, 263), -2.0)), "looks normalised"),
        (save(np.array({"a": 1}), allow_pickle=True), "pickled"),
        (lambda path: path.write_bytes(path.read_bytes()[:500]), "cut off"),
        (lambda path: path.write_bytes(b""), "cut off"),
        (lambda path: path.unlink(), "train.txt, line 4: 007975 has no motion file"),
        (lambda path: (path.parents[1] / "texts/007975.txt").unlink(), "no caption file"),
        (lambda path: (path.parents[1] / "texts/007975.txt").write_text("\n"), "no usable caption"),
    ],
)
def test_a_bad_clip_is_listed_once_and_the_rest_go_on(folder, damage, reason):
    damage(folder / "new_joints/007975.npy")
    dataset, clips = read(folder)
    (reject,) = dataset.rejects
    assert (reject.clip, reason in reject.reason) == ("007975", True)
    assert set(clips) == set(CLIPS) - {"007975"}
    assert "007975" not in {caption.clip for caption in dataset.captions}


def test_caption_times(folder):
    lines = ["a#a/X#0.5#1.0", "b#b/X#1.0#99", "c#c/X#2#1", "", "d#d/X#90#99", "e#e/X#nan#nan"]
    (folder / "texts/000002.txt").write_text("\n".join(lines))
    dataset, clips = read(folder)
    spans = {c.text: c.span for c in dataset.captions if c.clip == "000002"}
    assert spans == {"a": (10, 20), "b": (20, len(clips["000002"])), "e": None}
    assert [r.reason.split(", ")[1][:6] for r in dataset.rejects] == ["line 3", "line 5"]


def test_a_mirror_follows_its_twin_out_of_training(folder):
    (folder / "val.txt").write_text("M000001\n")
    splits = read(folder)[0].splits
    assert splits == {
        "train": ["000002", "007975"],
        "val": ["000001", "M000001"],
        "test": ["000004"],
    }


def test_a_folder_with_nothing_to_train_on_is_refused(folder):
    (folder / "train.txt").write_text("999999\n")
    with pytest.raises(InputError, match=r"no usable clip in train\.txt"):
        read(folder)


def test_statistics_follow_humanml3ds_rule(folder):
    clips = [joints_to_features(np.load(p), HUMANML3D) for p in (folder / "new_joints").iterdir()]
    for clip in clips:
        clip[:, 259:] = 1
    rows, statistics = np.concatenate(clips).astype(float), Statistics.of(clips, HUMANML3D)
    np.testing.assert_allclose(statistics.mean, rows.mean(0), atol=1e-6)
    np.testing.assert_allclose(statistics.std[4:67], rows[:, 4:67].std(0).mean(), rtol=1e-5)
    assert statistics.std[259:].tolist() == [1] * 4
