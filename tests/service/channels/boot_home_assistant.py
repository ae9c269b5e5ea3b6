"""Run by Home Assistant's own Python: a small installation on loopback, with MQTT, a phone and the blueprint.

Its arguments are its folder, its port, the broker's port and the phone's push address. It writes `token` when it is up.
"""

import asyncio
import logging
import sys
from pathlib import Path

from aiohttp import ThreadedResolver
from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.components.network import util as network
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.helpers import aiohttp_client, device_registry
from homeassistant.setup import async_setup_component


async def main(folder, port, broker_port, push_url):
    network.async_get_source_ip = lambda target: "127.0.0.1"  # It would ask for the route to a public address.
    aiohttp_client._async_make_resolver = lambda hass: ThreadedResolver()  # Its own joins a multicast group.
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    config = {"http": {"server_host": ["127.0.0.1"], "server_port": int(port)}}
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await loader.async_get_custom_components(hass)
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    await async_process_ha_core_config(hass, {"time_zone": "UTC"})
    for domain in ("homeassistant", "http", "api", "mobile_app"):
        assert await async_setup_component(hass, domain, config), domain

    user = await hass.auth.async_create_user("test", group_ids=["system-admin"])
    phone = dict.fromkeys(("app_id", "app_name", "app_version", "device_id", "device_name", "webhook_id"), "phone")
    phone |= dict.fromkeys(("manufacturer", "model", "os_name", "os_version"), "test")
    phone |= {"supports_encryption": False, "user_id": user.id, "app_data": {"push_token": "t", "push_url": push_url}}
    made = await hass.config_entries.flow.async_init("mobile_app", context={"source": "registration"}, data=phone)
    (device,) = device_registry.async_entries_for_config_entry(device_registry.async_get(hass), made["result"].entry_id)
    await hass.config_entries.async_add(
        config_entries.ConfigEntry(
            **dict.fromkeys(("options", "subentries_data", "unique_id")),
            **dict.fromkeys(("domain", "title"), "mqtt"),
            data={"broker": "127.0.0.1", "port": int(broker_port)},
            discovery_keys={},
            source="user",
            version=2,
            minor_version=1,
        )
    )
    inputs = {"door": "event.doorstep_front_event", "phone": device.id}
    automation = {"alias": "Parcels", "use_blueprint": {"path": "doorstep/blueprint.yaml", "input": inputs}}
    assert await async_setup_component(hass, "automation", {"automation": [automation]})
    await hass.async_start()
    refresh = await hass.auth.async_create_refresh_token(user, f"http://127.0.0.1:{port}/")
    Path(folder, "token").write_text(hass.auth.async_create_access_token(refresh))
    await asyncio.Event().wait()


logging.basicConfig()
asyncio.run(main(*sys.argv[1:]))
