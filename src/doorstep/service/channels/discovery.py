"""A camera as a device of Home Assistant's, in the form of its device-based MQTT discovery."""

from importlib.metadata import version

from doorstep.core.events import ALERTS
from doorstep.service.channels.mqtt import camera_topic, status_topic
from doorstep.service.config import MqttConfig, slug


def discovery_topic(config: MqttConfig, camera: str) -> str:
    return f"{config.discovery_prefix}/device/{_device_id(config, camera)}/config"


def discovery(config: MqttConfig, camera: str, public_url: str | None) -> dict[str, object]:
    topic, device_id = camera_topic(config, camera), _device_id(config, camera)
    service = [{"topic": status_topic(config)}]
    entities: dict[str, dict[str, object]] = {
        # It needs only the service: a visit that the camera's loss cut short is announced when the camera is gone.
        "event": {
            "platform": "event",
            "name": "Event",
            "icon": "mdi:package-variant",
            "state_topic": f"{topic}/event",
            "event_types": [*ALERTS, "unsure"],
        },
        "picture": {
            "platform": "image",
            "name": "Picture",
            "image_topic": f"{topic}/image",
            "content_type": "image/jpeg",
        },
        "parcel_waiting": {
            "platform": "binary_sensor",
            "name": "Parcel waiting",
            "icon": "mdi:package-variant-closed",
            "state_topic": f"{topic}/waiting",
            "availability": [*service, {"topic": f"{topic}/availability"}],
            "availability_mode": "all",
        },
        "clear_parcel": {
            "platform": "button",
            "name": "Clear parcel",
            "icon": "mdi:package-variant-closed-check",
            "command_topic": f"{topic}/waiting/clear",
        },
        "last_delivery": {
            "platform": "sensor",
            "name": "Last delivery",
            "device_class": "timestamp",
            "state_topic": f"{topic}/last_delivery",
        },
        "camera": {
            "platform": "binary_sensor",
            "name": "Camera",
            "device_class": "connectivity",
            "entity_category": "diagnostic",
            "state_topic": f"{topic}/availability",
            "payload_on": "online",
            "payload_off": "offline",
        },
    }
    for label in ALERTS:
        entities[f"{label}_alerts"] = {
            "platform": "switch",
            "name": f"{label.capitalize()} alerts",
            "icon": "mdi:bell",
            "entity_category": "config",
            "state_topic": f"{topic}/alerts/{label}",
            "command_topic": f"{topic}/alerts/{label}/set",
        }
    device = {"identifiers": [device_id], "name": camera, "manufacturer": "Doorstep", "model": "Parcel watcher"}
    return {
        "device": device | ({"configuration_url": public_url} if public_url else {}),
        "origin": {"name": "Doorstep", "sw_version": version("doorstep")},
        "qos": 1,
        "components": {
            key: {
                "unique_id": f"{device_id}_{key}",
                "default_entity_id": f"{entity['platform']}.{device_id}_{key}",
                "availability": service,
            }
            | entity
            for key, entity in entities.items()
        },
    }


def _device_id(config: MqttConfig, camera: str) -> str:
    return f"{slug(config.topic)}_{slug(camera)}"
