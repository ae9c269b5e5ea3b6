from dataclasses import replace

import pytest
from footage import watch
from watching import entry

from doorstep.service.cameras.clips import ClipSaver
from doorstep.service.doors import Doors
from doorstep.service.outbox import Outbox
from doorstep.video.reader import VideoReader


@pytest.mark.parametrize("crash", [False, True])
def test_what_was_recorded_at_the_alert_stands_in_only_for_a_clip_that_never_came(store, model, clip, crash):
    doors, alert = Doors(store, Outbox(store, [], None)), entry(1)
    whole = replace(watch(model, clip)[1][0], events=(alert.event,))
    doors.report(alert, None)
    saver = ClipSaver(store, doors)
    saver.insure(alert.event, replace(whole.clip, end_s=whole.clip.start_s + 4))
    if not crash:
        saver.save_later("front", whole)
    for each in (saver, ClipSaver(store, doors)):
        each.thread.start()
        each.close(60)
    with VideoReader(store.clip_path(alert.id)) as saved:
        assert (saved.duration_s < 7) == crash
    assert list(store.folder.rglob("*.mp4")) == [store.clip_path(alert.id)]
