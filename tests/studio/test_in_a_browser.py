"""Each of the studio's tasks, in Chromium. Results are compared with the Python interface's."""

import re
from base64 import b64encode

import numpy as np
import pybvh
import pytest
from PIL import Image
from playwright.sync_api import expect

import gambol
from browsing import HTML, running_studio
from gambol.data.corpus import Corpus
from gambol.data.feedback import FeedbackStore
from gambol.data.scenes import read_scene_texts
from gambol.motion.body import bone_names
from gambol.motion.limits import MAX_FILE_BYTES
from gambol.motion.motion import Motion
from running import COMMAND
from running import gambol as run

# Bones in the mannequin's own axes, from the matrices that were last drawn.
_DRAWN_BONES = """(names) => {
  const scene = Object.entries(window).find(([name]) => name.startsWith("scene_"))[1];
  const body = scene.getObjectByName("Armature");
  const toBody = body.matrixWorld.clone().invert();
  const matrices = names.map((name) => body.getObjectByName(name).matrixWorld);
  return matrices.map((matrix) => toBody.clone().multiply(matrix).elements.slice(12, 15));
}"""
_DROP = """([name, content]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
  const drop = new DragEvent("drop", { dataTransfer, bubbles: true });
  document.querySelector("canvas").dispatchEvent(drop);
}"""


@pytest.fixture(scope="module")
def models(trained):
    return gambol.load(trained / "artifacts/bundle")


@pytest.fixture(scope="module")
def files(trained, tmp_path_factory):
    corpus, folder = Corpus(trained / "artifacts"), tmp_path_factory.mktemp("files")
    for name in ("walk", "wave"):
        clip = next(clip for clip in corpus.splits["test"] if clip.startswith(name))
        Motion.from_features(corpus.motions[clip][:39], corpus.skeleton).save(
            folder / f"{name}.bvh"
        )
    return folder / "walk.bvh", folder / "wave.bvh"


def assert_holds(file, motion):
    # Another process, with another number of threads, may round differently.
    np.testing.assert_allclose(np.load(file), motion.resampled(20).joints, atol=1e-3)


def test_a_newcomer_makes_scrubs_and_downloads_a_clip(tab, models):
    tab.fill(Seconds=2, Seed=5)
    tab.page.get_by_label("What does the figure do?").focus()
    tab.page.keyboard.type("a person waves\n")
    expect(tab.labels).to_have_text(["1. a person waves"])
    expect(tab.page.locator("output")).to_have_text(re.compile(r"^(?!0.00).* / 1.95 s"))
    tab.click("Download")
    glb = tab.save()
    assert glb.name == "a-person-waves.glb"

    expected = models.generate("a person waves", 2, seed=5)
    np.testing.assert_allclose(Motion.load(glb).joints, expected.joints, atol=1e-3)
    for seconds in (1.5, 0.25):
        tab.field("Time").fill(str(seconds))
        wanted, bones = expected.joints[round(seconds * 20)], bone_names(expected.skeleton)
        tab.page.wait_for_function(
            f"([bones, wanted]) => ({_DRAWN_BONES})(bones).flat()"
            ".every((x, n) => Math.abs(x - wanted[n]) < 0.001)",
            arg=[bones, wanted.ravel().tolist()],
        )
    tab.field("Time").press("ArrowRight")
    expect(tab.page.locator("output")).to_have_text("0.30 / 1.95 s")

    assert_holds(tab.download(".npy"), expected)
    assert pybvh.read_bvh_file(tab.download(".bvh")).frame_count == 40
    assert Image.open(tab.download(".gif")).size == (400, 400)
    tab.page.reload()
    expect(tab.labels).to_have_text(["1. a person waves"])


def test_samples_and_models_stand_side_by_side(tab, models):
    for name in ("diffusion", "physics"):
        # The tick comes back from the server, later than `set_checked` would look for it.
        (box := tab.page.get_by_role("checkbox", name=name)).click()
        expect(box).to_be_checked()
    tab.fill(Samples=5)
    tab.type("a person jumps")
    expect(tab.alerts).to_contain_text("15 clips, and the view holds 12")
    tab.fill(Samples=2, Seconds=1, Seed=3)
    tab.type("a person jumps")
    tab.settle(6)
    expect(tab.labels).to_have_count(6)
    expect(tab.cards.first).to_contain_text("physics, seed 4. The body")
    tab.cards.nth(2).get_by_text("a person jumps").click()
    tab.cards.nth(5).get_by_role("checkbox").click()
    expect(tab.labels).to_have_count(2)
    expect(tab.cards.nth(2)).to_contain_text("diffusion, seed 4")
    second = models.generate(["a person jumps"] * 2, 1, seed=3, model="diffusion")[1]
    assert_holds(tab.download(".npy", card=2), second)


def test_a_scenes_plans_are_acted_and_laid_out_on_the_timeline(tab, models):
    plans = models.think(scene := "a dog charges at a postman")
    tab.click("Scene", "tab")
    tab.type(scene, into="What happens around the figure?")
    expect(tab.page.locator(".plan > div")).to_have_text([" → ".join(plan) for plan in plans])
    tab.settle(len(plans))
    tab.click("Open on the timeline")
    expect(tab.field("Step 1")).to_have_value(plans[0][0])

    for _ in plans[0][1:]:
        tab.click("Remove step 1")
    tab.click("Add a step")
    tab.type("walk, slowly", into="Step 1")
    expect(tab.alerts).to_contain_text("Step 2 has no words")
    tab.fill(**{"Step 2": "jump", "Seconds of step 2": 1, "Seed": 1})
    grip = tab.page.locator(".grip").first.bounding_box()
    tab.page.mouse.move(grip["x"] + 4, grip["y"] + 9)
    tab.page.mouse.down()
    tab.page.mouse.move(grip["x"] + 4 - 96, grip["y"] + 9)
    tab.page.mouse.up()
    tab.click("Move step 2 earlier")
    tab.click("Act the steps")
    expect(tab.page.locator(".mark")).to_have_text(["jump", "walk slowly"])
    expected = models.generate("(jump for 1 s, walk slowly for 1.5 s)", seed=1)
    assert_holds(tab.download(".npy"), expected)


def test_a_dropped_file_is_captioned_completed_edited_and_tracked(tab, models, files):
    walk, wave = files
    tab.upload(wave)
    tab.settle(1)
    tab.page.evaluate(_DROP, [walk.name, b64encode(walk.read_bytes()).decode()])
    expect(tab.labels).to_have_text(["2. walk.bvh"])
    tab.click("Apply")
    expect(tab.page.locator(".caption")).to_have_text(models.caption(walk))

    def check(task, expected, **fields):
        count = tab.cards.count()
        tab.click(task)
        tab.fill(**fields)
        if task == "Swap a part":
            tab.choose("Taken from", "wave.bvh")
        tab.click("Apply")
        tab.settle(count + 1)
        expect(tab.labels).to_have_text(["2. walk.bvh", f"{count + 1}. walk.bvh"])
        assert_holds(tab.download(".npy"), expected)

    span, text = (0.5, 1.5), "a person runs"
    meanwhile = {"What it does meanwhile": text}
    check("Continue", models.complete(walk, 2, text=text, seed=7), Seed=7, **meanwhile)
    filled = models.complete(walk, between=span, text=text, seed=7)
    check("Fill in", filled, **{"Start, s": 0.5, "End, s": 1.5})
    edited = models.edit(walk, "a person walks", text, 0.5, between=span, seed=7)
    check("Edit", edited, From="a person walks", To=text, Strength=0.5)
    check("Swap a part", gambol.recombine(walk, "left_arm", wave, between=span))
    check("Track", models.track(walk).motion)


def test_bad_uploads_and_html_get_words_and_the_studio_carries_on(tab, files, tmp_path):
    (tmp_path / "<b>cut.bvh").write_text("HIERARCHY <img src=x onerror='window.ran=1'>")
    np.save(tmp_path / "objects.npy", np.array([{}], object))
    (tmp_path / "model.pkl").write_bytes(b"x")
    (tmp_path / "empty.glb").touch()
    names = ("<b>cut.bvh", "objects.npy", "model.pkl", "empty.glb")
    tab.upload(*(tmp_path / name for name in names), files[0])
    tab.settle(1)
    expect(tab.alerts).to_contain_text(list(names))
    assert "upload." not in " ".join(tab.alerts.all_inner_texts())

    with (tmp_path / "huge.npy").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    tab.upload(tmp_path / "huge.npy")
    expect(tab.alerts.last).to_contain_text("Did not open huge.npy: the limit is 256 MB")

    tab.click("Action", "tab")
    tab.type(" ")
    expect(tab.alerts).to_contain_text(["no words"])
    tab.make(HTML, Seconds=1)
    for _ in range(2):
        expect(tab.labels).to_have_text([f"2. {HTML}"])
        expect(tab.cards.first).to_contain_text(HTML)
        assert re.fullmatch(r"[a-z0-9-]+\.csv", tab.download(".csv").name)
        tab.click("Revise", "tab")
        tab.choose("Clip", "<img src=x")
        assert tab.page.locator("img, b").count() == 0
        assert tab.page.evaluate("window.ran") is None
        tab.page.reload()


def test_two_tabs_keep_apart_and_long_work_can_be_cancelled(open_tab, address, models):
    busy, other = open_tab(address), open_tab(address)
    other.make("a person waves", Seconds=1, Seed=2)
    busy.fill(Samples=12, Seconds=600)
    busy.type("a person walks")
    expect(busy.page.locator(".job")).to_contain_text("Acting with")
    other.type("a person jumps")
    expect(other.page.locator(".job")).to_contain_text("Waiting for the models")
    busy.click("Cancel")
    other.settle(2)
    busy.settle(0)
    assert_holds(other.download(".npy"), models.generate("a person jumps", 1, seed=2))
    busy.make("a person kicks", Samples=1, Seconds=1)
    expect(busy.labels).to_have_text(["1. a person kicks"])
    expect(other.labels).to_have_text(["2. a person jumps"])


def test_ratings_reach_their_stages_and_survive_a_restart(tab, open_tab, own_workspace):
    def pressed(tab, name):
        return tab.page.get_by_role("button", name=name, pressed=True)

    store, root = FeedbackStore(own_workspace), own_workspace
    tab.make("a person sits down", Seconds=1, Seed=0)
    tab.click("Keep")
    expect(pressed(tab, "Keep")).to_be_visible()
    tab.click("Keep")
    expect(pressed(tab, "Keep")).to_have_count(0)
    assert store.entries() == []
    tab.click("Revise", "tab")
    tab.click("Continue")
    tab.click("Apply")
    tab.click(correct := "The prompt should have given this")
    expect(pressed(tab, correct)).to_be_visible()
    (entry,) = store.entries()
    assert (len(store.joints(entry.motion)), len(store.joints(entry.corrected))) == (20, 60)
    tab.click("Reject")
    expect(pressed(tab, "Reject")).to_be_visible()
    assert [(e.text, e.verdict) for e in store.entries()] == [("a person sits down", "reject")]

    tab.click("Rate", "tab")
    scene, seen = tab.page.locator(".scene"), []
    for button, count in (("Reasonable", 1), ("Undo", 0), ("Unreasonable", 1)):
        expect(scene).to_contain_text("Scene: ")
        seen.append(scene.inner_text().removeprefix("Scene: "))
        tab.click(button)
        expect(tab.page.get_by_text(f"You have rated {count} of")).to_be_visible()
    assert seen[2] == seen[0]

    with running_studio(root) as second:
        later = open_tab(second)
        later.click("Rate", "tab")
        expect(later.page.get_by_text("You have rated 1 of")).to_be_visible()
        later.click("Action", "tab")
        later.make("a person sits down", Seconds=1, Seed=0)
        expect(pressed(later, "Reject")).to_be_visible()
        later.page.close()
    run(root, command=[COMMAND[0], "-m", "gambol.stages.validation"])
    written, kept = (
        set(read_scene_texts(root / "artifacts" / n)) for n in ("scene_texts", "validation")
    )
    assert [text.scene for text in written - kept] == seen[:1]


@pytest.mark.slow
def test_the_other_formats_and_options(tab, files, tmp_path):
    tab.upload(files[0])
    walk = Motion.load(files[0])
    for suffix in (".npz", ".mp4", ".csv"):
        expected = walk.save(tmp_path / f"expected{suffix}")
        assert tab.download(suffix).stat().st_size == expected.stat().st_size

    rig = tmp_path / "rig.bvh"
    rig.write_text(files[1].read_text().replace("Hips", "mixamorig:Hips"))
    tab.click("Download")
    tab.click("BVH")
    tab.upload(rig, button="Use your character")
    expect(tab.page.get_by_text("rig.bvh")).to_be_visible()
    tab.fill(**{"Frame rate": 30})
    tab.click("In place", "checkbox")
    expected = walk.save(tmp_path / "expected.bvh", rig=rig, fps=30, in_place=True)
    assert tab.save().read_text() == expected.read_text()
    expect(tab.page.get_by_text("Took out the travel")).to_be_visible()


@pytest.mark.slow
def test_outside_a_workspace_it_makes_motion_and_stores_nothing(open_tab, trained, tmp_path):
    (folder := tmp_path / "elsewhere").mkdir()
    with running_studio(folder, "--bundle", trained / "artifacts/bundle") as address:
        tab = open_tab(address)
        tab.make("a person waves", Seconds=1)
        assert tab.page.get_by_role("button", name="Keep").count() == 0
        tab.click("Rate", "tab")
        expect(tab.alerts).to_contain_text("Start the studio in one")
    assert list(folder.iterdir()) == []
