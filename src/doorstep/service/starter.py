"""A first config file."""

import json
import os
from pathlib import Path

from doorstep.service.cameras.stream import video_words
from doorstep.service.config import DATA_DIR, CameraConfig
from doorstep.service.errors import ConfigError
from doorstep.video.reader import VideoReader

_TEMPLATE = """\
# Paths are relative to this file. ${{NAME}} is read from the environment, which keeps a secret out of this file.
data_dir: {data_dir}

cameras:
  {name}:
    {key}: {source}
    # rotate: 90          # for a camera that is mounted sideways
    # sensitivity: 0.5    # from 0 to 1; higher alerts on less evidence

# Remove the # before the ways in which you want to be told, then try them: doorstep notify --test
# mqtt:                   # Home Assistant then finds Doorstep by itself
#   host: homeassistant.local
#   username: doorstep
#   password: ${{MQTT_PASSWORD}}
# apprise:
#   - ntfys://ntfy.example/door
# webhooks:
#   - url: https://hooks.example/door

# web:
#   host: 0.0.0.0         # to open the page from other machines too
#   port: 8750
# retention:
#   days: 30
#   gb: 5
"""


def try_camera(camera: CameraConfig, name: str) -> str:
    """What the camera sends, in words. Raises if it sends nothing."""
    if camera.url:
        with VideoReader(camera.url.get_secret_value(), name=name) as reader:
            return video_words(reader)
    if camera.folder and camera.folder.is_dir():
        return "a folder of clips"
    # It isn't quoted, since it may be a mistyped address.
    raise ConfigError("that is neither a folder nor an address such as rtsp://user:password@camera/stream")


def write_config(path: Path, camera: CameraConfig, name: str, typed: str) -> None:
    """An address is written as it was typed, with its variables. Only the file's owner can read it."""
    name, source = (json.dumps(each, ensure_ascii=False) for each in (name, str(camera.folder or typed)))
    text = _TEMPLATE.format(data_dir=DATA_DIR, name=name, key="url" if camera.url else "folder", source=source)
    with open(path, "x", encoding="utf-8", opener=lambda file, flags: os.open(file, flags, 0o600)) as file:
        file.write(text)
