"""A small Home Assistant, with a few of the real demo's entities under the same ids."""

import contextlib
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image
from wsproto import ConnectionType, WSConnection, events

TOKEN = "stand-in.long-lived.token-0123456789"

# id, name, state, the integration that registered it, attributes
ENTITIES = [
    ("light.bed_light", "Bed Light", "off", "demo", {"brightness": None}),
    ("light.ceiling_lights", "Ceiling Lights", "on", "demo", {"brightness": 180}),
    ("switch.decorative_lights", "Decorative Lights", "on", "demo", {"assumed_state": True}),
    ("switch.porch", "Porch", "unknown", "template", {"assumed_state": True}),
    ("lock.front_door", "Front Door", "locked", "", {}),
    ("lock.poorly_installed_door", "Poorly Installed Door", "unlocked", "", {}),
    ("cover.garage_door", "Garage Door", "closed", "demo", {"device_class": "garage"}),
    ("cover.front_gate", "Front Gate", "closed", "demo", {"device_class": "gate"}),
    ("cover.kitchen_window", "Kitchen Window", "closed", "demo", {}),
    ("cover.hall_window", "Hall Window", "open", "demo", {"device_class": "shutter", "current_position": 10}),
    ("alarm_control_panel.security", "Security", "disarmed", "demo", {}),
    ("siren.siren", "Siren", "on", "", {}),
    ("climate.heatpump", "HeatPump", "heat", "demo", {"temperature": 20.0}),
    ("water_heater.demo_water_heater", "Demo Water Heater", "eco", "demo", {"temperature": 48.3}),
    ("valve.orchard", "Orchard", "closed", "demo", {}),
    ("button.push", "Push", "unknown", "demo", {}),
    ("input_boolean.notify", "Notify Anne Therese is home", "off", "input_boolean", {}),
    ("script.welcome", "welcome", "off", "script", {}),
    ("automation.arrival", "Arrival", "on", "", {}),
    ("scene.reading", "Reading", "unknown", "", {"entity_id": ["light.bed_light"]}),
    ("scene.party", "Party", "unknown", "", {"entity_id": ["light.bed_light", "lock.front_door"]}),
    ("group.lamps", "lamps", "on", "", {"entity_id": ["light.bed_light", "light.ceiling_lights"]}),
    ("group.outside", "outside", "open", "", {"entity_id": ["cover.garage_door", "cover.hall_window"]}),
    ("group.everything", "everything", "open", "", {"entity_id": ["group.outside"]}),
    ("sensor.outside_temperature", "Outside Temperature", "15.6", "demo", {"unit_of_measurement": "°C"}),
    ("media_player.walkman", "Walkman", "playing", "", {"media_title": "I Wanna Be A Hippy"}),
    ("text.password", "Password", "Hello world", "demo", {"mode": "password"}),
    ("device_tracker.demo_paulus", "demo_paulus", "not_home", "", {}),
    (
        "camera.demo_camera",
        "Demo camera",
        "streaming",
        "",
        {
            "access_token": "f" * 64,
            "entity_picture": "/api/camera_proxy/camera.demo_camera?token=" + "f" * 64,
        },
    ),
]
# Each with the state that it leads to.
_SWITCHED = {"turn_on": "on", "turn_off": "off", "toggle": None}
SERVICES = {
    **dict.fromkeys(("light", "switch", "siren", "input_boolean", "script", "homeassistant"), _SWITCHED),
    "lock": {"lock": "locked", "unlock": "unlocked"},
    "cover": {"open_cover": "open", "close_cover": "closed", "set_cover_position": "open"},
    "alarm_control_panel": {"alarm_disarm": "disarmed", "alarm_arm_away": "armed_away"},
    **{domain: {"set_temperature": None} for domain in ("climate", "water_heater")},
    "valve": {"open_valve": "open"},
    "button": {"press": None},
    "automation": {"trigger": None, **_SWITCHED},
    "scene": {"turn_on": None},
    "text": {"set_value": None},
    "media_player": {"play_media": None, "join": None},
}


class StandIn:
    """`obeys` is whether devices do as told. `on_call(command)` may stall, or give an error."""

    token = TOKEN

    def __init__(self, tls=None):
        self.states = {e[0]: {"state": e[2], "attributes": {"friendly_name": e[1], **e[4]}} for e in ENTITIES}
        self.registry = {e[0]: {"ei": e[0], "pl": e[3], "di": e[0]} for e in ENTITIES if e[3]}
        self.calls, self.sign_ins, self.obeys, self.on_call = [], 0, True, lambda command: None
        self._followers, self._lock = [], threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner, self._server.handle_error = self, lambda request, address: None
        if tls:
            self._server.socket = tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def read(self, entity):
        return self.states[entity]

    def put(self, entity, state, **attributes):
        with self._lock:
            old = self.states.get(entity)
            self.states[entity] = {
                "state": state,
                "attributes": (old or {}).get("attributes", {}) | attributes,
            }
            fields = {"s": state, "a": attributes}
            for send, number, ids in self._followers:
                if not ids or entity in ids:
                    event = {"c": {entity: {"+": fields}}} if old else {"a": {entity: fields}}
                    send({"id": number, "type": "event", "event": event})

    def call(self, entity, service, **data):
        state = SERVICES[entity.partition(".")[0]][service] or self.states[entity]["state"]
        if "brightness_pct" in data:
            data["brightness"] = round(data.pop("brightness_pct") * 2.55)
        if "position" in data:
            data["current_position"] = data.pop("position")
        if entity.startswith("lock."):
            self.put(entity, f"{service}ing")
        self.put(entity, "jammed" if "poorly" in entity else state, **data)

    def answer(self, command, send):
        with self._lock:
            if command["type"] == "subscribe_entities":
                ids = command.get("entity_ids")
                self._followers.append((send, command["id"], ids))
                wanted = {name: each for name, each in self.states.items() if not ids or name in ids}
                added = {name: {"s": each["state"], "a": each["attributes"]} for name, each in wanted.items()}
                send({"id": command["id"], "type": "result", "success": True, "result": None})
                return send({"id": command["id"], "type": "event", "event": {"a": added}})
            known = self._lists()
        error = self._service(command) if command["type"] == "call_service" else None
        outcome = {"error": error} if error else {"result": known.get(command["type"])}
        return send({"id": command["id"], "type": "result", "success": not error, **outcome})

    def _service(self, command):
        self.calls.append(command)
        data = command["service_data"]
        if data.get("temperature", 0) > 100:
            return {"code": "service_validation_error", "message": "Provided temperature is not valid"}
        for entity in command["target"]["entity_id"] if self.obeys else ():
            self.call(entity, command["service"], **data)
        return self.on_call(command)

    def _lists(self):
        services = {domain: {name: {"target": {}} for name in its} for domain, its in SERVICES.items()}
        services["light"]["turn_on"]["fields"] = {"more": {"fields": {"brightness_pct": {}}}}
        services["scene"]["apply"] = services["script"]["welcome"] = {}
        devices = [{"id": e["di"], "area_id": "b" * ("bed" in e["di"])} for e in self.registry.values()]
        return {
            "get_states": [{"entity_id": name, **each} for name, each in self.states.items()],
            "get_services": services,
            "config/entity_registry/list_for_display": {"entities": list(self.registry.values())},
            "config/device_registry/list": devices,
            "config/area_registry/list": [{"area_id": "b", "name": "Bedroom"}],
        }


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        if self.path == "/api/websocket":
            return self._talk(self.server.owner)
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.send_error(401)
        if self.path != "/api/camera_proxy/camera.demo_camera":
            return self.send_error(404)
        Image.new("RGB", (640, 360), "seagreen").save(picture := io.BytesIO(), "jpeg")
        self.send_response(200)
        self.end_headers()
        return self.wfile.write(picture.getvalue())

    def _talk(self, house):
        socket, lock = WSConnection(ConnectionType.SERVER), threading.Lock()
        socket.initiate_upgrade_connection(
            [(k.encode(), v.encode()) for k, v in self.headers.items()], self.path
        )

        def emit(event):
            with lock, contextlib.suppress(Exception):  # the client has gone
                self.connection.sendall(socket.send(event))

        def send(message):
            emit(events.TextMessage(json.dumps(message)))

        emit(events.AcceptConnection())
        send({"type": "auth_required"})
        messages = self._messages(socket, emit)
        house.sign_ins += 1
        if next(messages)["access_token"] != house.token:
            return send({"type": "auth_invalid", "message": "Invalid access token or password"})
        send({"type": "auth_ok", "ha_version": "2026.12.0"})
        for command in messages:
            house.answer(command, send)
        return None

    def _messages(self, socket, emit):
        text = ""
        while data := self.connection.recv(65_536):
            socket.receive_data(data)
            for event in socket.events():
                if isinstance(event, events.Ping):
                    emit(event.response())
                elif isinstance(event, events.TextMessage):
                    text += event.data
                    if event.message_finished:
                        yield json.loads(text)
                        text = ""
