import os

import pytest

from doorstep.core.errors import VideoError
from doorstep.service.cameras import inbox as inbox_module
from doorstep.service.cameras.inbox import Inbox


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def ready_after(monkeypatch):
    """The names that are ready when an inbox is looked at, and again some seconds later."""
    now = [0.0]
    monkeypatch.setattr(inbox_module, "time", type("Clock", (), {"monotonic": lambda: now[0]}))

    def ready_after(inbox, seconds, done=False):
        inbox.ready()
        now[0] += seconds
        clips = inbox.ready()
        for clip in clips if done else ():
            inbox.mark_done(clip)
        return [clip.path.name for clip in clips]

    return ready_after


def test_a_clip_is_ready_once_it_has_stopped_growing(folder, store, ready_after):
    inbox = Inbox("side", folder, store.database)
    for name in ("a.mp4", "b.ts", "c.mp4.part", ".d.mp4", "e.txt"):
        (folder / name).write_bytes(b"x")
    (folder / "empty.mp4").touch()
    assert ready_after(inbox, 1) == []
    (folder / "a.mp4").write_bytes(b"xx")
    assert ready_after(inbox, 1.5) == []
    assert ready_after(inbox, 1, done=True) == ["a.mp4"]
    assert ready_after(inbox, 15, done=True) == ["b.ts"]
    assert ready_after(inbox, 100) == []


def test_a_scanned_clip_is_known_after_a_restart_a_rename_and_an_unmount(folder, store, ready_after):
    odd = os.fsdecode(b"caf\xe9.mp4")
    (folder / odd).write_bytes(b"x")
    assert ready_after(Inbox("side", folder, store.database), 3, done=True) == [odd]
    inbox = Inbox("side", folder, store.database)
    (folder / odd).rename(folder.parent / "away.mp4")
    assert ready_after(inbox, 3) == []
    (folder.parent / "away.mp4").rename(folder / "renamed.mp4")
    assert ready_after(inbox, 3) == []
    (folder / "renamed.mp4").write_bytes(b"another clip")
    assert ready_after(inbox, 3) == ["renamed.mp4"]


def test_a_missing_folder_is_named(tmp_path, store):
    with pytest.raises(VideoError, match="no such file or directory"):
        Inbox("side", tmp_path / "missing", store.database).ready()
