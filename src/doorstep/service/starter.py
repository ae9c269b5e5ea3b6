"""A first config file."""

import json
import os
from pathlib import Path

from doorstep.service.cameras.stream import video_words
from doorstep.service.config import DATA_DIR, of_source
from doorstep.service.document import fill_in
from doorstep.service.errors import ConfigError
from doorstep.video.address import is_live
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


def try_source(source: str, name: str) -> str:
    """What the camera sends, in words. Raises if it sends nothing."""
    try:
        source = fill_in(source)
    except KeyError as error:
        raise ConfigError(f"the environment variable {error.args[0]} isn't set") from None
    of_source(source, name)
    if not is_live(source):
        if not Path(source).expanduser().is_dir():  # It isn't quoted, since it may be a mistyped address.
            raise ConfigError("that is neither a folder nor an address such as rtsp://user:password@camera/stream")
        return "a folder of clips"
    with VideoReader(source, name=name) as reader:
        return video_words(reader)


def write_config(path: Path, source: str, name: str) -> None:
    """Only its owner can read it, since it may hold the camera's password."""
    live = is_live(fill_in(source))
    place = source if live else str(Path(fill_in(source)).expanduser().absolute())
    name, place = (json.dumps(each, ensure_ascii=False) for each in (name, place))
    text = _TEMPLATE.format(data_dir=DATA_DIR, name=name, key="url" if live else "folder", source=place)
    with open(path, "x", encoding="utf-8", opener=lambda file, flags: os.open(file, flags, 0o600)) as file:
        file.write(text)
