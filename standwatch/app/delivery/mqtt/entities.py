"""A box as switches and sensors: their retained topics, and Home Assistant's discovery of them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from standwatch.app.delivery.mqtt.topics import Topics, fingerprint
from standwatch.app.service.status import Status
from standwatch.risk.events import CAMERA_FAULT, SYSTEM_FAULT

_SEEING = ("ok", "slow")


@dataclass(frozen=True, slots=True)
class _Entity:
    component: str
    path: tuple[str, ...]  # of its topic under state/
    name: str
    is_on: bool | None  # a button has no state
    options: dict[str, Any] = field(default_factory=dict)
    camera: str | None = None  # without whose sight it is not known


def states(status: Status, topics: Topics) -> dict[str, bytes]:
    return {
        topics.state(*entity.path): b"ON" if entity.is_on else b"OFF"
        for entity in _entities(status, topics)
        if entity.is_on is not None
    }


def discovery(status: Status, topics: Topics, prefix: str, url: str | None) -> dict[str, bytes]:
    device = {"identifiers": [topics.id], "name": status.box, "model": "standwatch"}
    if url:
        device["configuration_url"] = url
    found = {}
    for entity in _entities(status, topics):
        name = fingerprint(*entity.path)
        availability = [{"topic": topics.availability}]
        if entity.camera is not None:  # a blind camera is not an empty room
            seeing = {"topic": topics.state("seeing", entity.camera)}
            availability += [seeing | {"payload_available": "ON", "payload_not_available": "OFF"}]
        config = {
            "name": entity.name,
            "unique_id": f"{topics.id}_{name}",
            "device": device,
            "origin": {"name": "standwatch"},
            "availability": availability,
            "availability_mode": "all",
            **entity.options,
        }
        if entity.is_on is not None:
            config["state_topic"] = topics.state(*entity.path)
        topic = f"{prefix}/{entity.component}/{topics.id}/{name}/config"
        found[topic] = json.dumps(config).encode()
    return found


def _entities(status: Status, topics: Topics) -> Iterator[_Entity]:
    sensor, safety = "binary_sensor", {"device_class": "safety"}
    problem = {"device_class": "problem"}
    yield _Entity(sensor, ("problem",), "Problem", bool(status.problems), problem)
    emergency = any(each.awaits_answer and each.raised.level == "S3" for each in status.incidents)
    yield _Entity(sensor, ("emergency",), "Unacknowledged emergency", emergency, safety)
    press = {"command_topic": topics.acknowledge, "payload_press": "all"}
    yield _Entity("button", ("acknowledge",), "Acknowledge", None, press)
    for arming in status.arming:
        component = "switch" if arming.switch else sensor
        command = {"command_topic": topics.arm(arming.name)} if arming.switch else {}
        name = f"{arming.name} armed"
        yield _Entity(component, ("armed", arming.name), name, arming.armed, command)
    now = {(each.raised.camera, each.raised.kind) for each in status.incidents if each.is_open}
    for camera in status.cameras:
        name, seeing = camera.name, camera.sight in _SEEING
        yield _Entity(sensor, ("seeing", name), f"{name} seeing", seeing)
        for kind in status.kinds:
            path, words = ("alert", name, kind), f"{name} {kind.replace('_', ' ')}"
            if kind == CAMERA_FAULT:
                yield _Entity(sensor, path, words, (name, kind) in now, problem)
            elif kind != SYSTEM_FAULT:  # which is no camera's
                yield _Entity(sensor, path, words, (name, kind) in now, safety, name)
