"""What `doorstep.yaml` may hold."""

import difflib
import hashlib
import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from doorstep.service.document import Document, fill_in
from doorstep.service.errors import ConfigError
from doorstep.video.address import is_live

DATA_DIR = Path("doorstep-data")
FIRST_CAMERA = "door"
MOST_CAMERAS = 64
_MOST_PROBLEMS_SHOWN = 5
_PLAIN_WORDS = {
    "missing": "is required",
    "model_type": "should hold `key: value` lines, with a space after each colon",
    "dict_type": "should hold `name:` entries, not a list or a value",
    "tuple_type": "should be a list",
    "string_type": "should be text; put quotes around it",
}


def slug(name: str) -> str:
    """A camera's name as it stands in topics, addresses and file names."""
    letters = [c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c)]
    words = re.findall("[a-z0-9]+", "".join(letters))
    if not words or any(c.isalnum() and not c.isascii() for c in letters):
        words.append(hashlib.sha256(name.encode()).hexdigest()[:6])
    return "_".join(words)


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or ".").absolute() / path.expanduser()


def _web_address(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:  # Its message would quote part of the address.
        usable = False
    if not usable:
        raise ValueError("should be an address such as https://example.org/path")
    return url


def _secret_web_address(url: SecretStr) -> SecretStr:
    _web_address(url.get_secret_value())
    return url


def _camera_name(name: str) -> str:
    if not 0 < len(name) <= 64 or not name.isprintable() or "://" in name:
        raise ValueError("a camera's name should be 1 to 64 printable characters, and no address")
    return name


LocalPath = Annotated[Path, AfterValidator(_beside_config)]
Port = Annotated[int, Field(ge=1, le=65535)]
Host = Annotated[str, Field(pattern=r"^([\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*)$", max_length=253)]
Topic = Annotated[str, Field(pattern=r"^[\w-]+(/[\w-]+)*$", max_length=128)]
Share = Annotated[float, Field(ge=0, le=1)]
Polygon = Annotated[tuple[tuple[Share, Share], ...], Field(min_length=3, max_length=64)]
Polygons = Annotated[tuple[Polygon, ...], Field(max_length=16)]
_ONE_OR_MORE = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, validate_default=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        for key in data:
            if key not in cls.model_fields:
                close = difflib.get_close_matches(key.lower(), cls.model_fields, n=1)
                hint = f"did you mean {close[0]}?" if close else f"the keys here are {', '.join(cls.model_fields)}"
                context = {"hint": hint, "key": key.encode(errors="replace").decode()}
                raise PydanticCustomError("unknown_key", "unknown key; {hint}", context)
        return {key: value for key, value in data.items() if value is not None}


class Areas(_Section):
    """Polygons of [x, y] points, in shares of the upright picture."""

    zones: Polygons = ()
    masks: Polygons = ()

    @field_validator("zones", "masks")
    @classmethod
    def _not_flat(cls, polygons: Polygons) -> Polygons:
        for (x0, y0), *rest in polygons:
            if all(abs((xa - x0) * (yb - y0) - (xb - x0) * (ya - y0)) < 1e-6 for xa, ya in rest for xb, yb in rest):
                raise ValueError("holds a polygon whose points lie on one line")
        return polygons


class CameraConfig(Areas):
    url: SecretStr | None = None
    folder: LocalPath | None = None
    rotate: int = 0
    sensitivity: Share = 0.5

    @field_validator("url")
    @classmethod
    def _live(cls, url: SecretStr | None) -> SecretStr | None:
        if url is not None and not is_live(text := url.get_secret_value()) and not text.startswith("${"):
            raise ValueError("should start with rtsp://, rtsps://, http://, https://, /dev/video or usb:")
        return url

    @field_validator("rotate")
    @classmethod
    def _quarter_turns(cls, degrees: int) -> int:
        if degrees % 90:
            raise ValueError("should be 0, 90, 180 or 270")
        return degrees % 360

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.url is None) == (self.folder is None):
            raise ValueError("needs either a url or a folder")
        return self


class RetentionConfig(_Section):
    days: Annotated[float, Field(gt=0)] = 30
    gb: Annotated[float, Field(gt=0)] = 5


class MqttConfig(_Section):
    host: Host
    port: Port | None = None
    username: str | None = None
    password: SecretStr | None = None
    tls: bool = False
    ca_file: LocalPath | None = None
    topic: Topic = "doorstep"
    discovery_prefix: Topic = "homeassistant"

    @model_validator(mode="after")
    def _nothing_ignored(self) -> Self:
        if self.ca_file and not self.tls:
            raise ValueError("ca_file needs `tls: true`")
        if self.password and not self.username:
            raise ValueError("password needs a username")
        return self


class WebhookConfig(_Section):
    url: Annotated[SecretStr, AfterValidator(_secret_web_address)]
    secret: SecretStr | None = None
    picture: bool = True


def _apprise_service(url: SecretStr) -> SecretStr:
    from doorstep.service.channels.apprise import service_at  # Apprise is loaded only if it is used

    service_at(url.get_secret_value())
    return url


class WebConfig(_Section):
    host: Host = "127.0.0.1"
    port: Port = 8750
    public_url: Annotated[str, AfterValidator(_web_address), AfterValidator(lambda url: url.rstrip("/"))] | None = None
    link_hours: Annotated[float, Field(gt=0, le=24 * 365)] = 72

    @field_validator("public_url")
    @classmethod
    def _bare(cls, url: str | None) -> str | None:
        if url and re.search("[@?#]", url):
            raise ValueError("goes into every alert, so it may hold no login and no query")
        return url


class Config(_Section):
    cameras: Annotated[
        dict[Annotated[str, AfterValidator(_camera_name)], CameraConfig], Field(min_length=1, max_length=MOST_CAMERAS)
    ]
    data_dir: LocalPath = DATA_DIR
    model: LocalPath | None = None
    retention: RetentionConfig = RetentionConfig()
    mqtt: MqttConfig | None = None
    apprise: Annotated[
        tuple[Annotated[SecretStr, AfterValidator(_apprise_service)], ...], _ONE_OR_MORE, Field(max_length=16)
    ] = ()
    webhooks: Annotated[tuple[WebhookConfig, ...], _ONE_OR_MORE, Field(max_length=16)] = ()
    web: WebConfig = WebConfig()

    @field_validator("cameras")
    @classmethod
    def _distinct(cls, cameras: dict[str, CameraConfig]) -> dict[str, CameraConfig]:
        names: dict[str, str] = {}
        for name in cameras:
            if (first := names.setdefault(slug(name), name)) != name:
                raise ValueError(f"the names {first!r} and {name!r} differ only in case, accents or punctuation")
        return cameras

    def camera(self, name: str) -> CameraConfig:
        if name not in self.cameras:
            raise ConfigError(f"no camera is called {name!r}; the config has {', '.join(map(repr, self.cameras))}")
        return self.cameras[name]


def load(path: Path, *, secrets: bool = True) -> Config:
    """Without `secrets` the environment needn't hold any, and the sections on alerts and the page go unread."""
    document = Document(path, secrets=secrets)
    data = document.data
    if not secrets and isinstance(data, dict):
        data = data | dict.fromkeys(("mqtt", "apprise", "webhooks", "web"))
    try:
        return Config.model_validate(data, context=path.parent)
    except ValidationError as error:
        problems = [document.locate(*_explain(each)) for each in _causes(error)]
        raise ConfigError(f"{path}, {'; '.join(problems[:_MOST_PROBLEMS_SHOWN])}") from None


def of_source(source: str, name: str = FIRST_CAMERA) -> Config:
    """The config for one stream or folder that was named on the command line."""
    try:
        place = fill_in(source)
        return Config.model_validate({"cameras": {name: {"url" if is_live(place) else "folder": place}}})
    except KeyError as error:
        raise ConfigError(f"the environment variable {error.args[0]} isn't set") from None
    except ValidationError as error:
        raise ConfigError(_explain(_causes(error)[0])[1]) from None


def _causes(error: ValidationError) -> list[ErrorDetails]:
    """A list whose members are wrong is also reported as too short, which misleads."""
    found = error.errors(include_input=False)
    parents = {each["loc"][:n] for each in found for n in range(len(each["loc"]))}
    return [each for each in found if each["loc"] not in parents]


def _explain(details: ErrorDetails) -> tuple[tuple[str | int, ...], str]:
    place, kind = tuple(part for part in details["loc"] if part != "[key]"), details["type"]
    context = details.get("ctx", {})
    if kind == "unknown_key":
        place += (context["key"],)
    if kind in ("too_short", "too_long"):
        bound = "at least {min_length}" if kind == "too_short" else "at most {max_length}"
        return place, f"should hold {bound.format(**context)}, and holds {context['actual_length']}"
    if kind == "string_pattern_mismatch":
        host = place[-1] == "host"
        return (
            place,
            "should be a name or IP address, with no scheme or port" if host else "may hold letters, digits, _-/",
        )
    words = _PLAIN_WORDS.get(kind, details["msg"].removeprefix("Value error, ").removeprefix("Input "))
    if kind == "less_than_equal" and {"zones", "masks"} & set(place):
        words = "points are shares of the picture, from 0 to 1, not pixels"
    return place, words
