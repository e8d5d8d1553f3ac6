import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

from gambol.errors import InputError
from gambol.motion.motion import Motion
from gambol.motion.preview import render_frames
from gambol.motion.skeleton import HUMANML3D, KIT
from motion.clips import posed, walk


def warmth(image):
    pixels = np.asarray(image.convert("RGB"), int)
    return pixels[..., 0] - pixels[..., 2]


def test_the_left_side_is_orange_and_on_the_viewers_right():
    (image,) = render_frames(Motion(posed({}, 1) + np.array([0, 1, 0])))
    orange, blue = (np.nonzero(sign * warmth(image) > 100)[1].mean() for sign in (1, -1))
    assert orange > image.width / 2 > blue


def test_the_camera_keeps_a_fast_figure_whole():
    for image in render_frames(walk(speed_m_s=6), size=120, every=8):
        coloured = np.abs(warmth(image)) > 100
        assert coloured.sum() == coloured[3:-3, 3:-3].sum() > 100


@pytest.mark.parametrize(("skeleton", "fps"), [(HUMANML3D, 30), (HUMANML3D, 120), (KIT, None)])
def test_a_gif_plays_at_real_speed(tmp_path, skeleton, fps):
    with Image.open(walk(0.8, skeleton).save(tmp_path / "a.gif", fps=fps)) as gif:
        frames = [(f.info["duration"], warmth(f).max()) for f in ImageSequence.Iterator(gif)]
    durations, warmest = zip(*frames, strict=True)
    assert sum(durations) == 800 and min(durations) >= 20 and min(warmest) > 100


def test_an_mp4_plays_at_real_speed_whatever_its_name(tmp_path):
    path = walk(1).save(tmp_path / "-a %d:b.MP4", fps=30).rename(tmp_path / "a.mp4")
    about, *frames = imageio_ffmpeg.read_frames(path)
    assert (about["fps"], len(frames)) == (30, 30)
    assert warmth(Image.frombytes("RGB", about["size"], frames[-1])).max() > 100


def test_a_broken_encoder_is_named_and_the_old_file_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", str(tmp_path / "ffmpeg"))
    (tmp_path / "a.mp4").write_text("old")
    with pytest.raises(InputError, match="ffmpeg"):
        walk(1).save(tmp_path / "a.mp4")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
