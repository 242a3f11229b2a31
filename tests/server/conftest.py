import json
import shutil
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest
from playwright.sync_api import sync_playwright

from costcast_addin.client import Client
from needs import program


class Server:
    """The real server of a home, and plain HTTP requests to it."""

    def __init__(self, home):
        self.home, self.client = home, Client(home, sys.executable)
        facts = self.client.ensure_running()
        self.port, self.token = facts["port"], facts["token"]

    def send(self, method, path, body=None, **headers):
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            body = body if isinstance(body, bytes | None) else json.dumps(body)
            connection.request(method, path, body, {k: v for k, v in headers.items() if v})
            response = connection.getresponse()
            return response.status, response.read().decode(), response.headers

    def post(self, route, **body):
        status, text, _ = self.send("POST", f"/api/v1/{route}", body)
        assert status == 200, text
        return json.loads(text)

    def link(self, path="/"):
        return f"http://127.0.0.1:{self.port}{path}?ticket={self.post('tickets')['ticket']}"


@contextmanager
def running(home, workspaces_of=None):
    """`workspaces_of` is another home, whose workspaces this one takes."""
    if workspaces_of:
        shutil.copy(workspaces_of / "workspaces.json", home)
    server = Server(home)
    try:
        yield server
    finally:
        server.client.stop()


@pytest.fixture(scope="module")
def server(small_home, tmp_path_factory):
    with running(tmp_path_factory.mktemp("server"), small_home) as server:
        yield server


@pytest.fixture(scope="session")
def serving():
    return running


@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a blocked style or an outside request."""
    with closing(browser.new_context()) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.on("request", lambda r: "//127.0.0.1:" not in r.url and faults.append(r.url))
        yield page
        assert not faults
