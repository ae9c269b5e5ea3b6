"""`doorstep watch` as a process, and the receivers of its alerts."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import httpx
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from servers import free_port, listening, wait_for

from doorstep.core.events import Event
from doorstep.delivery import testimony
from doorstep.service.entries import Entry


def entry(number, label="delivery", camera="front", unix_s=None, box=(10, 10, 40, 40), stored_s=None):
    unix_s = time.time() if unix_s is None else unix_s
    event = Event(f"e{number}-1", f"e{number}", camera, label, 1.0, 9.0, 5.0, 0.97, 0.04, box)
    return Entry(event, camera, unix_s, unix_s if stored_s is None else stored_s)


def write_config(folder, **sections):
    """JSON is YAML too."""
    path = folder / "doorstep.yaml"
    web = {"port": free_port()} | sections.pop("web", {})
    path.write_text(json.dumps({"data_dir": "data", "web": web} | sections, default=str, ensure_ascii=False), "utf-8")
    return path


class Service:
    """It runs in `folder`, inside a `with`, and can be killed and started again."""

    def __init__(self, folder, *arguments, environment=None, under=()):
        self.folder, self.port, self._environment = folder, free_port(), os.environ | (environment or {})
        self._command = [
            *under,
            sys.executable,
            "-m",
            "doorstep",
            "watch",
            *map(str, arguments),
            "--port",
            str(self.port),
        ]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        with (self.folder / "out").open("ab") as out, (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self.folder, env=self._environment, stdout=out, stderr=log
            )
        try:
            wait_for(lambda: self.process.poll() is not None or listening(self.port), "the service to listen")
            assert self.process.poll() is None, self.log
            httpx.get(f"{self.url}/healthz", timeout=30, trust_env=False, verify=False)
        except BaseException:
            self.kill()
            raise

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @property
    def printed(self):
        return [json.loads(line) for line in (self.folder / "out").read_text().splitlines()]

    @property
    def password(self):
        return re.findall("Password: (.*)", self.log)[-1]

    @property
    def login(self):
        return {"authorization": f"Bearer {re.search('API token: (.*)', self.log)[1]}"}

    def request(self, path, method="GET", **options):
        options |= {"timeout": 30, "trust_env": False, "verify": False}
        return httpx.request(method, self.url + path, headers=self.login, **options)

    def api(self, path):
        return self.request(f"/api/{path}").raise_for_status().json()

    def alerts(self):
        return self.api("events?label=delivery&label=pickup&label=unsure&limit=500")


def query(data_dir, sql):
    with closing(sqlite3.connect(data_dir / "doorstep.sqlite")) as connection:
        return connection.execute(sql).fetchall()


class Call(NamedTuple):
    path: str
    headers: dict
    body: bytes
    unix_s: float

    @property
    def json(self):
        return json.loads(self.body)


class Hook(ThreadingHTTPServer):
    """A web server that keeps the calls that it accepts. `answer(call)` gives the status."""

    def __init__(self):
        self.calls, self.answer = [], lambda call: 200
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                length = int(self.headers.get("content-length", 0))
                headers = {name.lower(): value for name, value in self.headers.items()}
                call = Call(self.path, headers, self.rfile.read(length), time.time())
                status = hook.answer(call)
                if status < 300 and len(call.body) == length:
                    hook.calls.append(call)
                with suppress(OSError):
                    self.send_response(status)
                    self.send_header("location", "/elsewhere")
                    self.send_header("content-length", "0")
                    self.end_headers()

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Listener:
    """Hears all that a broker says."""

    def __init__(self, broker):
        self.messages, subscribed = [], threading.Event()
        client = self._client = Client(CallbackAPIVersion.VERSION2)
        if broker.password:
            client.username_pw_set("doorstep", broker.password)
        if broker.ca_file:
            client.tls_set(str(broker.ca_file))
        client.reconnect_delay_set(1, 1)
        client.on_connect = lambda *_: client.subscribe("#", 1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _client, _data, message: self.messages.append(message)
        client.connect("127.0.0.1", broker.port)
        client.loop_start()
        assert subscribed.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._client.disconnect()
        self._client.loop_stop()

    def publish(self, topic, payload, retain=False):
        self._client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(30)

    def payloads(self, topic):
        return [message.payload for message in self.messages if message.topic == topic]

    def events(self, camera="front"):
        return [json.loads(payload) for payload in self.payloads(f"doorstep/{camera}/event")]

    def wait_for(self, topic, payload):
        wait_for(lambda: self.payloads(topic)[-1:] == [payload], f"{topic} to be {payload}")


def log_in(browser, url, password, width=390):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.set_default_timeout(120_000)
    page.goto(url)
    page.fill("#password", password)
    page.click("button")
    page.wait_for_selector("header")
    return page


def add_reviews(store, camera="front"):
    """A door where the model is unsure of deliveries below the frame, and the user has said what they were."""
    for number in range(12):
        delivered = number % 2
        evidence, action = ((1, 2, 0), (0, 3, 0)) if delivered else ((60, 0, 0), (3, 0, 0))
        said = testimony.Testimony(evidence=evidence, action=action, floor=1 - delivered)
        store.add(entry(100 + number, "unsure" if delivered else "other", camera), None, said)
        store.review(f"e{100 + number}-1", "delivery" if delivered else "other")
