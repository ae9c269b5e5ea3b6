"""What each camera looks at: its config, or the zones and masks that were drawn on the page since."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from doorstep.delivery.habits import Habits
from doorstep.pipeline.view import View
from doorstep.service.config import Areas, CameraConfig, load
from doorstep.service.database import FILE_NAME, Database
from doorstep.service.learning import in_force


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


def load_camera(config_file: Path, name: str) -> Setup:
    """What `doorstep watch` would judge this camera by."""
    config = load(config_file, secrets=False)
    camera = config.camera(name)
    if not (config.data_dir / FILE_NAME).exists():
        return Setup(view_of(name, camera, None), None, config.model)
    with closing(Database(config.data_dir)) as database:
        learnt = in_force(database, name)
        return Setup(view_of(name, camera, database), learnt.habits if learnt else None, config.model)


def _configured(camera: CameraConfig) -> dict[str, object]:
    return camera.model_dump(mode="json", include={"zones", "masks", "rotate"})
