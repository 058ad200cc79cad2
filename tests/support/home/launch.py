"""Runs the real Home Assistant with its demo entities, in a Python of its own: launch.py FOLDER PORT.

It is put together here and not by `hass`, whose defaults load analytics, backups and the frontend, and
listen on every address when a port is taken. It prints two long-lived tokens once it is ready.
"""

import asyncio
import json
import sys
from datetime import timedelta
from pathlib import Path

LOOPBACK = "127.0.0.1"
DISCOVERY = {"default_config", "zeroconf", "ssdp", "dhcp", "bluetooth", "usb", "cloud", "analytics"}


def only_loopback(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        address = arguments[1]
        if not (isinstance(address, tuple) and address[0] == LOOPBACK):
            raise PermissionError(f"This Home Assistant stays on {LOOPBACK}, and wanted {address}")


async def loopback(*arguments):
    return LOOPBACK


def components(port):
    unlock = [{"action": "lock.unlock", "target": {"entity_id": "lock.front_door"}}]
    return {
        "http": {"server_host": LOOPBACK, "server_port": port, "ip_ban_enabled": False},
        **{name: {} for name in ("api", "websocket_api", "config")},
        "group": {
            "lamps": {"entities": ["light.bed_light", "light.ceiling_lights"]},
            "outside": {"entities": ["cover.garage_door", "cover.hall_window"]},
            "everything": {"entities": ["group.outside"]},
        },
        "script": {"welcome": {"sequence": unlock}},
        "automation": [
            {"alias": "Arrival", "triggers": [{"trigger": "event", "event_type": "x"}], "actions": unlock}
        ],
        "scene": [
            {"name": "Reading", "entities": {"light.bed_light": "on"}},
            {"name": "Party", "entities": {"light.bed_light": "on", "lock.front_door": "unlocked"}},
        ],
        "template": [
            {"switch": [{"name": "Porch", "unique_id": "porch", "turn_on": unlock, "turn_off": unlock}]}
        ],
        "demo": {},
    }


async def token_for(hass, group):
    lasting = await hass.auth.async_create_refresh_token(
        await hass.auth.async_create_user(group, group_ids=[group]),
        client_name="Gillie",
        token_type="long_lived_access_token",
        access_token_expiration=timedelta(days=1),
    )
    return hass.auth.async_create_access_token(lasting)


async def main(folder, port):
    from homeassistant import bootstrap, config_entries, core, loader, setup
    from homeassistant.components import http
    from homeassistant.core_config import async_process_ha_core_config
    from homeassistant.helpers import area_registry, device_registry, entity_registry

    http.async_get_source_ip = loopback  # else it looks up a route to the internet
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    config = components(port)
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await loader.async_get_custom_components(hass)
    assert await bootstrap.async_load_base_functionality(hass)
    assert await setup.async_setup_component(hass, "homeassistant", config)
    await async_process_ha_core_config(hass, {"name": "Home", "time_zone": "UTC"})
    for name in list(config):  # the demo adds to it
        assert await setup.async_setup_component(hass, name, config), name
    await hass.async_block_till_done()

    entities = entity_registry.async_get(hass)
    bedroom = area_registry.async_get(hass).async_get_or_create("Bedroom")
    lamp = entities.async_get("light.bed_light").device_id
    device_registry.async_get(hass).async_update_device(lamp, area_id=bedroom.id)
    alarm = {"default_code": "1234"}
    entities.async_update_entity_options("alarm_control_panel.security", "alarm_control_panel", alarm)
    tokens = {group: await token_for(hass, f"system-{group}") for group in ("admin", "users")}
    await hass.async_start()
    await hass.async_block_till_done()
    assert not DISCOVERY & hass.config.components
    print(json.dumps(tokens), flush=True)
    await asyncio.to_thread(sys.stdin.read)  # so it ends with the tests, however they end
    await hass.async_stop()


if __name__ == "__main__":
    sys.addaudithook(only_loopback)
    asyncio.run(main(Path(sys.argv[1]), int(sys.argv[2])))
