import threading

import pytest

from gambol.errors import InputError
from gambol.storage.objects import LostObjectError, Objects, key_of
from gambol.storage.s3 import S3Store
from gambol.storage.store import FolderStore
from gambol.storage.team import claim, sweeping
from stored import write_output


def test_a_damaged_copy_is_fetched_again_and_a_damaged_original_is_dropped(tmp_path):
    remote, cache = FolderStore(tmp_path / "remote"), FolderStore(tmp_path / "cache")
    output, objects = write_output(remote, {"a/b": "1", "c": "2"}), Objects(cache.root, remote)
    damaged = key_of(objects.files(output)["a/b"])
    cache.write(damaged, b"rot")
    objects.link(output, tmp_path / "first")
    assert (tmp_path / "first/a/b").read_text() == "1"
    for store in (cache, remote):
        store.write(damaged, b"rot")
    with pytest.raises(LostObjectError):
        objects.link(output, tmp_path / "second")
    assert not objects.is_stored(output)


def test_a_listing_cannot_name_a_file_outside_its_folder(tmp_path):
    output = write_output(FolderStore(tmp_path / "cache"), {"../out": "1", "in": "2"})
    Objects(tmp_path / "cache").link(output, tmp_path / "place")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "place"]


def test_a_mirror_gains_changes_and_loses_files_with_its_source(tmp_path):
    store = FolderStore(tmp_path / "store")
    for name in ("kept", "changed", "in/gone"):
        store.write(f"data/{name}", b"1")
    store.mirror("data", tmp_path / "copy")
    store.write("data/changed", b"22")
    store.delete(["data/in/gone"])
    store.mirror("data", tmp_path / "copy")
    assert {p.name: p.read_text() for p in (tmp_path / "copy").iterdir()} == {
        "kept": "1",
        "changed": "22",
    }


def test_a_claim_is_on_record_at_once_and_waits_for_a_sweep(tmp_path):
    store = FolderStore(tmp_path)
    with sweeping(store):
        (claiming := threading.Thread(target=claim, args=(store, "run", ["a"]))).start()
        claiming.join(0.5)
        assert claiming.is_alive()
    claiming.join()
    assert len(store.listing("work/run")) == 1


@pytest.mark.parametrize("url", ["bucket/folder", "s3://key:secret@bucket/folder", "s3://"])
def test_a_wrong_address_is_refused_without_being_repeated(url):
    with pytest.raises(InputError, match="s3://BUCKET/FOLDER") as refusal:
        S3Store(url)
    assert "secret" not in str(refusal.value)
