"""The example's delivery, as cameras of all kinds would record it."""

from helpers import EXAMPLE, ffmpeg

from doorstep.pipeline.watcher import Recording, Sighting, Watcher
from doorstep.video.reader import VideoReader

DELIVERED_S = 5.7
"""After the idle time before it."""
H264 = "-c:v libx264 -preset superfast -bf 0 -g 20 -sc_threshold 0"
HEVC = "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=20:pools=none:frame-threads=1"


def delivery(path, encoding=H264, *, idle_s=(1, 2), size="320:240", rate=10, then="null", cut="trim=0:12"):
    """`cut` chooses from the example, and `then` is a filter for the finished frames."""
    padding = f"tpad=start_mode=clone:start_duration={idle_s[0]}:stop_mode=clone:stop_duration={idle_s[1]}"
    filters = f"{cut},fps={rate},scale={size}:flags=bilinear,setsar=1,{padding},{then}"
    return ffmpeg("-i", EXAMPLE, "-vf", filters, "-threads", 1, *encoding.split(), path)


def watch(model, source, reading=None, **options):
    """The events, the recordings and the last status."""
    watcher = Watcher(model, **options)
    with VideoReader(source, **reading or {}) as reader:
        results = list(watcher.run(reader))
    events = [each.event for each in results if isinstance(each, Sighting)]
    return events, [each for each in results if isinstance(each, Recording)], watcher.status


def alerted(events):
    return [(event.label, event.time_s) for event in events if event.label != "other"]
