"""What each camera looks at: its config, or the zones and masks that were drawn on the page since."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from doorstep.delivery.habits import Habits
from doorstep.pipeline.view import View
from doorstep.service.config import Areas, CameraConfig, load
from doorstep.service.database import FILE_NAME, Database
from doorstep.service.learning import fingerprint, in_force, warn_if_set_aside


def view_of(name: str, camera: CameraConfig, database: Database | None) -> View:
    """The later edit wins: a drawing holds until the config's own zones, masks or rotation change."""
    drawn = database.setting(f"areas/{name}") if database else None
    areas = Areas(**drawn["areas"]) if drawn and drawn["over"] == _configured(camera) else camera
    return View(zones=areas.zones, masks=areas.masks, rotate=camera.rotate, sensitivity=camera.sensitivity)


def draw(name: str, camera: CameraConfig, database: Database, areas: Areas) -> None:
    database.set(f"areas/{name}", {"areas": areas.model_dump(mode="json"), "over": _configured(camera)})


class Setup(NamedTuple):
    view: View
    habits: Habits | None
    model: Path | None


def load_camera(config_file: Path, name: str, model: Path | None = None) -> Setup:
    """What `doorstep watch` would judge this camera by, with `model` in place of the config's."""
    config = load(config_file, secrets=False)
    camera, model = config.camera(name), model or config.model
    if not (config.data_dir / FILE_NAME).exists():
        return Setup(view_of(name, camera, None), None, model)
    with closing(Database(config.data_dir)) as database:
        warn_if_set_aside(database, name, used := fingerprint(model))
        learnt = in_force(database, name, used)
        return Setup(view_of(name, camera, database), learnt.habits if learnt else None, model)


def _configured(camera: CameraConfig) -> dict[str, object]:
    return camera.model_dump(mode="json", include={"zones", "masks", "rotate"})
