"""A real Mosquitto on a loopback port, and a client that collects what it hears."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import time
import uuid

from paho.mqtt.client import Client, topic_matches_sub
from paho.mqtt.enums import CallbackAPIVersion

_MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")


def eventually(condition, within_s=60):
    """Waits for `condition()` to be true, and returns it."""
    give_up = time.monotonic() + within_s
    while not (result := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Broker:
    """`with Broker(folder) as broker` starts it. Its port and its memory outlast `stop`.

    `lines` are further lines of mosquitto.conf, which may be changed while it is stopped.
    """

    def __init__(self, folder, *lines):
        assert _MOSQUITTO, "install mosquitto"
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.lines, self.port = folder, list(lines), free_port()
        self._process, self._subscribers = None, []

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        for subscriber in self._subscribers:
            subscriber.close()

    def start(self):
        config = self.folder / "mosquitto.conf"
        lines = [
            f"user {getpass.getuser()}",
            "persistence true",
            f"persistence_location {self.folder}/",
            "max_queued_messages 0",
            "set_tcp_nodelay true",
            "allow_anonymous true",
            f"listener {self.port} 127.0.0.1",
        ]
        config.write_text("\n".join([*lines, *self.lines, ""]))
        with (self.folder / "mosquitto.log").open("a") as log:
            self._process = subprocess.Popen([_MOSQUITTO, "-c", config], stdout=log, stderr=log)
        eventually(self._listens)

    def stop(self):
        if self._process:
            self._process.terminate()
            self._process.wait(60)

    def restart(self):
        self.stop()
        self.start()

    def subscriber(self, topic="#"):
        self._subscribers.append(Subscriber(self.port, topic))
        return self._subscribers[-1]

    def _listens(self):
        assert self._process.poll() is None, (self.folder / "mosquitto.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Subscriber:
    """The broker holds its alerts while it reconnects, so it misses none over a restart."""

    def __init__(self, port, topic):
        self.messages, subscribed = [], []
        self._client = Client(CallbackAPIVersion.VERSION2, uuid.uuid4().hex, clean_session=False)
        self._client.on_message = lambda _, __, message: self.messages.append(message)
        self._client.on_subscribe = lambda *_: subscribed.append(True)
        self._client.reconnect_delay_set(0.1, 0.2)
        self._client.connect("127.0.0.1", port)
        self._client.subscribe(topic, qos=1)
        self._client.loop_start()
        eventually(lambda: subscribed)

    def payloads(self, topic):
        """Of all that matched the filter, oldest first."""
        return [each.payload for each in self.messages[:] if topic_matches_sub(topic, each.topic)]

    def latest(self, topic):
        return next(reversed(self.payloads(topic)), None)

    def alerts(self):
        return [json.loads(each) for each in self.payloads("standwatch/+/alerts/#")]

    def publish(self, topic, payload, retain=False):
        eventually(self._client.is_connected)
        self._client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(60)

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()
