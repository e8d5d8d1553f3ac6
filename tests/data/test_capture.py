import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import as_kit
from gambol.data.capture import CaptureFolder
from gambol.data.layout import dataset_entries, original_of
from gambol.errors import InputError
from gambol.motion.features import features_to_joints
from gambol.motion.motion import Motion
from gambol.motion.skeleton import HUMANML3D, KIT
from gambol.settings.capture import CaptureSettings
from gambol.workspace.raw_data import bring
from motion.clips import posed, walk

JOINTS = walk(1).joints


def read(folder, **changes):
    settings = {"mirror": False, "longest_clip_s": 10, "fps": None, "units": None, "up": None}
    dataset = CaptureFolder(folder, CaptureSettings(**settings | changes))
    return dataset, dict(dataset.clips())


def fill(folder, files):
    """A file whose content is None gets a walk of its own size."""
    for number, (name, content) in enumerate(files.items()):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content, "utf-8")
        elif isinstance(content, np.ndarray):
            np.save(path, content)
        else:
            (content or Motion(JOINTS * (1 + number / 1000))).save(path)
    return folder


def texts(dataset):
    return [(caption.clip, caption.text) for caption in dataset.captions]


def split_of(dataset):
    return {clip: split for split, clips in dataset.splits.items() for clip in clips}


def test_captions_come_from_side_files_the_sheet_or_the_name(tmp_path):
    motions = [
        "a.bvh",
        "day 1/a.npz",
        "day 1/b.npy",
        "c.glb",
        "SpinKickL_take03.bvh",
        "Jog/02_01.npy",
    ]
    written = {"a.txt": "one\n\ntwo#two/NUM#0#0", "texts/B.TXT": "three"}
    sheet = {"takes.csv": "File name;Caption\nday 1\\a;four #4\nC:\\mocap\\c.glb;five"}
    dataset, _ = read(fill(tmp_path, dict.fromkeys(motions) | written | sheet))
    expected = ["one", "two", "four #4", "three", "five", "spin kick left", "jog"]
    assert sorted(texts(dataset)) == sorted(zip(["a.bvh", *motions], expected, strict=True))
    assert not dataset.rejects


def test_a_mirror_swaps_the_body_and_the_words_once(tmp_path):
    left_up = Motion(posed({"left_shoulder": (0, 0, 80)}, 20))
    files = {"up.bvh": left_up, "up.txt": "left arm up, right arm out#left/ADJ#0#0"}
    dataset, clips = read(
        fill(tmp_path, files | {"b.npy": None, "Mb.npy": None, "b.txt": "b"}), mirror=True
    )
    assert set(clips) == {"up.bvh", "Mup.bvh", "b.npy", "Mb.npy"}
    mirror = dataset.captions[-1]
    assert (mirror.text, mirror.tokens) == ("right arm up, left arm out", "right/ADJ")
    for clip, wrist, side in (("up.bvh", 20, 1), ("Mup.bvh", 21, -1)):
        pose = features_to_joints(clips[clip], HUMANML3D)[0]
        assert (pose[:, 1].argmax(), np.sign(pose[wrist, 0])) == (wrist, side)


def test_long_takes_are_cut_evenly_or_by_their_captions_times(tmp_path):
    sheet = 'file,caption,start,end\ntimed,first,0,"2,5"\ntimed,rest,2.0E+01,\ntimed,late,40,50'
    files = {"long.bvh": walk(25).resampled(60), "timed.npy": walk(24), "captions.csv": sheet}
    dataset, clips = read(fill(tmp_path, files))
    assert [len(clip) + 1 for clip in clips.values()] == [167, 166, 167, 50, 80]
    assert [text for _, text in texts(dataset)] == ["long"] * 3 + ["first", "rest"]
    assert [original_of(clip) for clip in clips] == ["long.bvh"] * 3 + ["timed.npy"] * 2
    (reject,) = dataset.rejects
    assert "row 4" in reject.reason


def test_splits_hold_recordings_together_and_outlast_new_files(tmp_path):
    takes = {f"walk{n}.npy": walk(3).joints * (1 + n / 999) for n in range(40)}
    before = split_of(read(fill(tmp_path, takes), mirror=True, longest_clip_s=2)[0])
    assert len(before) == 160 and set(before.values()) == {"train", "val", "test"}
    assert len({(original_of(clip), split) for clip, split in before.items()}) == 40
    for name in takes:
        shutil.copy(tmp_path / name, tmp_path / name.replace(".", " - Copy."))
    after = split_of(read(fill(tmp_path, {"added.npy": None}), mirror=True, longest_clip_s=2)[0])
    assert all(
        after[c] == after[c.replace(".", " - Copy.")] == split for c, split in before.items()
    )


def test_lists_or_the_sheet_choose_the_splits_but_never_empty_training(tmp_path):
    fill(tmp_path, dict.fromkeys(["hop.npy", "jog.npy", "run.npy"]) | {"Test.txt": "HOP\n"})
    fill(tmp_path, {"captions.tsv": "file\tcaption\tsplit\njog\t\tValidation"})
    assert read(tmp_path)[0].splits == {
        "train": ["run.npy"],
        "val": ["jog.npy"],
        "test": ["hop.npy"],
    }
    (tmp_path / "run.npy").unlink()
    assert read(tmp_path)[0].splits["train"] == ["hop.npy", "jog.npy"]


def test_an_empty_test_list_holds_nothing_out(tmp_path):
    fill(tmp_path, dict.fromkeys(f"walk{n}.npy" for n in range(40)) | {"test.txt": ""})
    assert len(read(tmp_path)[0].splits["train"]) == 40


def test_bad_files_are_listed_and_the_rest_go_on(tmp_path):
    text = walk(1).save(tmp_path / "good.bvh").read_text()
    bad = {
        "empty.bvh": ("", "is empty"),
        "head.bvh": (text[:900], "Export the file again"),
        "rows.bvh": (text[:-50], "complete rows were used"),
        "rate.bvh": (text.replace("Time: 0.05", "Time: 0"), "capture.fps"),
        "pickle.npy": (np.array({}), "pickled"),
        "smpl.pkl": ("x", "pickled"),
        "nan.npy": (JOINTS * np.nan, "NaN"),
        "brief.npy": (JOINTS[:2], "0.4 s"),
        "kit.npy": (as_kit(JOINTS), "skeleton"),
        "01_01.npy": (None, "no caption"),
    }
    hidden = {"._good.bvh": "x", "~$captions.xlsx": "x", "Mean.npy": np.zeros(263)}
    dataset, clips = read(fill(tmp_path, {name: bad[name][0] for name in bad} | hidden))
    assert set(clips) == {"good.bvh", "rows.bvh"}
    assert sorted(reject.clip for reject in dataset.rejects) == sorted(bad)
    assert all(bad[reject.clip][1] in reject.reason for reject in dataset.rejects)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.txt": "x"}, "no .npy"),
        ({"a.bvh": ""}, "no usable motion file. For example"),
        ({"a.npy": None, "a.csv": "", "b.csv": ""}, "Name just one"),
        ({"a.npy": None, "a.csv": "file,notes"}, "no column named 'caption'"),
        ({"a.npy": None, "dvc.yaml": ""}, "is a workspace"),
        ({"set/new_joints/a.npy": None}, "Name that folder"),
    ],
)
def test_a_folder_that_cannot_be_used(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        read(fill(tmp_path, files))


def test_settings_and_a_bone_map_override_what_is_inferred(tmp_path):
    text = walk(2).save(tmp_path / "own.bvh").read_text()
    swapped = text.replace("LeftHand", "A").replace("RightHand", "B")
    fill(tmp_path, {"odd/paw.bvh": swapped, "odd/bone_map.json": '{"left_wrist": "C"}'})
    dataset, clips = read(tmp_path, fps=40, up="Y", units="M")
    assert {name: len(clip) for name, clip in clips.items()} == {"own.bvh": 19}
    assert "bone_map.json names the bone 'C'" in dataset.rejects[0].reason


def test_a_folder_of_kit_arrays_keeps_its_skeleton(tmp_path):
    dataset, clips = read(fill(tmp_path, {"walk.npy": as_kit(JOINTS)}), mirror=True)
    assert (dataset.skeleton, clips["Mwalk.npy"].shape) == (KIT, (11, 251))


def test_motion_x_is_read_once_at_30_fps_and_brought_whole(tmp_path):
    names = ["humanml/000001", "humanml/M000001", "dance/Hop_clip_1", "dance/Hop_clip_2", "dance/x"]
    files = {"train.txt": "\n".join(names[:3]), "test.txt": names[3]}
    for number, name in enumerate(names):
        files[f"motion_data/smplx_322/{name}.npy"] = np.full((60, 322), number / 99)
        files[f"motion_data/new_joint_vecs/{name}.npy"] = np.zeros((59, 623))
        files[f"texts/semantic_labels/{name}.txt"] = f"label {number}"
        files[f"texts/face_texts/{name}.txt"] = "happy"
    bring(fill(tmp_path / "source", files), tmp_path / "copy")
    assert list(dataset_entries(tmp_path / "copy")) == list(dataset_entries(tmp_path / "source"))
    dataset, clips = read(tmp_path / "copy", mirror=True)
    assert {clip.shape for clip in clips.values()} == {(39, 263)}
    assert [text[-1] for _, text in texts(dataset)] == list("223301")
    assert [len(clips) for clips in dataset.splits.values()] == [2, 0, 4]
    assert "no split list" in dataset.rejects[0].reason


@given(
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\r\n\r\n"]),
    separator=st.sampled_from(",;\t"),
    typed=st.sampled_from(["007975", "7975", "7975.0", " 007975.NPY ", "./in/007975.npy"]),
    title=st.booleans(),
)
def test_however_the_text_files_are_saved(
    tmp_path_factory, encoding, newline, separator, typed, title
):
    folder = fill(tmp_path_factory.mktemp("saved"), {"in/007975.npy": None, "b.npy": None})
    rows = [["Takes"]] * title + [["Caption", "File", "End"], ['"a plié, then up"', typed, '"0,5"']]
    files = {"captions.csv": map(separator.join, rows), "val.txt": [typed], "b.txt": ["a jeté"]}
    for name, lines in files.items():
        (folder / name).write_bytes(newline.join(lines).encode(encoding))
    dataset, clips = read(folder)
    assert texts(dataset) == [("b.npy", "a jeté"), ("in/007975.npy", "a plié, then up")]
    assert (dataset.splits["val"], len(clips["in/007975.npy"])) == (["in/007975.npy"], 9)
