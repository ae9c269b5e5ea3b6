"""Opening a file or a camera, so that it can open nothing else, and its errors quote no address."""

import time
from pathlib import Path

import av
import av.error
from av.container import InputContainer

from doorstep.core.errors import VideoError, describe
from doorstep.video import address
from doorstep.video.mp4 import lacks_whole_index
from doorstep.video.packets import MOST_SOURCE_PIXELS

# Self-contained formats only: a playlist or a concat script would open other files, or the network.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,h264,hevc,m4v,mpegvideo,mjpeg,dhav,ivf,yuv4mpegpipe"
_RTSP = {"rtsp_transport": "tcp", "allowed_media_types": "video", "protocol_whitelist": "tcp,tls"}
_HTTP = {"format_whitelist": f"{_FORMATS},mpjpeg", "protocol_whitelist": "http,https,tcp,tls", "max_redirects": "0"}
_OPTIONS = {"rtsp": _RTSP, "rtsps": _RTSP, "http": _HTTP, "https": _HTTP}
# Opening decodes a first frame, before its size can be checked.
LIMITS = {"max_pixels": str(MOST_SOURCE_PIXELS)}


def open_file(path: Path) -> InputContainer:
    try:
        if not path.is_file():
            path.stat()
            raise VideoError("not a regular file")
        if path.stat().st_size == 0:
            raise VideoError("the file is empty")
        options = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
        return av.open(f"file:{path}", options=LIMITS, container_options=options)
    except OSError as error:
        raise VideoError(describe(error)) from error
    except av.error.FFmpegError as error:
        raise unreadable(path, "not a video file") from error


def unreadable(source: Path | str, cause: str) -> VideoError:
    truncated = isinstance(source, Path) and lacks_whole_index(source)
    return VideoError("truncated: its index is missing or cut off" if truncated else cause)


def open_live(source: str, timeout_s: float) -> InputContainer:
    attempts: list[tuple[str, str | None, dict[str, str]]]
    if not (scheme := address.scheme(source)):
        usb, name = address.device(source)
        # A camera's default is raw frames, which USB 2 carries only slowly.
        attempts = [(name, usb, {"input_format": "mjpeg"}), (name, usb, {})]
    elif scheme in _OPTIONS:
        attempts = [(url, None, _OPTIONS[scheme]) for url in address.spellings(source)]
    else:
        raise VideoError(f"can't be read: use {', '.join(_OPTIONS)} or a USB camera")
    for name, driver, options in attempts:
        deadline = time.monotonic() + timeout_s
        try:
            return av.open(name, "r", driver, LIMITS, container_options=options, timeout=timeout_s)
        except (av.error.FFmpegError, ValueError) as error:
            # RTSP reports an interrupted read as bad data.
            cause = live_cause(TimeoutError() if time.monotonic() > deadline else error, timeout_s)
            if scheme and not isinstance(error, av.error.HTTPUnauthorizedError):
                break
    raise VideoError(cause)  # Out here, so that PyAV's error, which quotes the URL, is not its context.


def live_cause(error: Exception, timeout_s: float) -> str:
    match error:
        case av.error.ExitError() | TimeoutError():
            return f"timed out: no video for {timeout_s:g} s"
        case av.error.HTTPUnauthorizedError() | av.error.HTTPForbiddenError():
            return "the camera refused the user name or password"
        case av.error.HTTPNotFoundError():
            return "the camera has no stream at this path"
        case av.error.InvalidDataError() | av.error.ArgumentError():
            return "sends no video stream that can be read (playlists and still pictures are none)"
        case av.error.FFmpegError():
            return (error.strerror or "can't be read").lower()
    return "not a valid address"
