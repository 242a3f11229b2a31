"""Both offices on loopback. Every test here has their addresses pointed at it."""

import io
import json
import os
import threading
import zipfile
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from costcast.imports.offices import connection
from costcast.imports.offices.fetch import fetch, update_fetched
from costcast.imports.pending import Decisions
from costcast.workspace.datasets import Key
from costcast.workspace.folder import Workspace
from costcast.workspace.journal import load_dataset
from costcast_server.cli.output import shown
from needs import shared

FRED_KEY = "0123456789abcdef" * 2
# The excerpt's fields, for rows whose values are made up.
TRADE = (
    "61261;Preisindizes;JAHR;Jahr;{year};QUARM1;Berichtsmonat im Quartal;MONAT{month:02};Monat;"
    "DINSG;Deutschland insgesamt;DG;Deutschland;STEMW1;Messzahlen;{vat};Indizes;BAUAR1;"
    "Gebäudearten;{building};Gebäude;BAUAR4;Bauarbeiten;{code};{label};{value};2021=100;PRE002;Index"
)
CPI = (
    "61111;Verbraucherpreisindex;JAHR;Jahr;2025;DINSG;Deutschland insgesamt;DG;Deutschland;MONAT;"
    "Monate;MONAT{:02};Monat;{};{};{};{}"
)


class Offices:
    """Replies are (status, body), or a function that writes to the handler.

    `series` has FRED's by id, `tables` has GENESIS's by table, and `first` goes ahead of both.
    """

    def __init__(self):
        self.series, self.tables, self.first, self.requests = {}, {}, [], []
        self.key = FRED_KEY
        self.excerpt = self.recorded("genesis/61261-0002_five_rows.csv").decode("utf-8-sig")
        fred = self.recorded("indices/fred_WPUSI012011.csv").decode().splitlines()
        self.months = fred[-24:]

    @staticmethod
    def recorded(name):
        return shared(f"data/formats/{name}").read_bytes()

    @staticmethod
    def zipped(*lines):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("table_de_flat.csv", "\n".join(lines).encode("utf-8-sig"))
        return 200, buffer.getvalue()

    @staticmethod
    def csv(series, rows):
        return 200, "\n".join([f"observation_date,{series}", *rows, ""]).encode()

    def trades(self, labels, values, first_year=2020):
        rows = [
            TRADE.format(
                year=first_year + place // 4,
                month=place % 4 * 3 + 2,
                vat="STEMW2",
                building="BPNG1",
                code=code,
                label=label,
                value=str(value).replace(".", ","),
            )
            for code, label in labels.items()
            for place, value in enumerate(values)
        ]
        return self.zipped(self.excerpt.splitlines()[0], *reversed(rows))

    def from_api(self, fields):
        """The same series as FRED's API documents its replies, made up from the site's."""
        status, body = self.reply({"id": fields["series_id"]})
        if fields["api_key"] != FRED_KEY:
            status, error = (
                400,
                f"The value {fields['api_key']} for variable api_key is not registered.",
            )
        elif status == 404:
            status, error = 400, "The series does not exist."
        elif body.startswith((b"observation_date", b"DATE")) and fields["file_type"] == "json":
            rows = (row.split(",") for row in body.decode().splitlines()[1:])
            rows = [{"realtime_start": "2025-09-10", "date": day, "value": v} for day, v in rows]
            return status, json.dumps({"count": len(rows), "observations": rows}).encode()
        else:
            return status, body
        reply = {"error_code": status, "error_message": f"Bad Request.  {error}"}
        return status, json.dumps(reply).encode()

    def reply(self, fields):
        if self.first:
            return self.first.pop(0)
        if series := fields.get("id"):
            return self.series.get(series) or self.csv(series, self.months)
        if "series_id" in fields:
            return self.from_api(fields)
        if table := self.tables.get(fields["name"]):
            return table(fields) if callable(table) else table
        if fields["name"] == "61261-0002":
            return self.zipped(self.excerpt)
        with zipfile.ZipFile(shared("data/formats/genesis/tablefile_81000-0001_ffcsv_de.zip")) as z:
            header = z.read(z.namelist()[0]).decode("utf-8-sig").splitlines()[0]
        return self.zipped(
            header,
            CPI.format(2, "120,8", "2020=100", "PREIS1", "Verbraucherpreisindex"),
            CPI.format(1, "2,3", "Prozent", "CH0004", "Veränderung zum Vorjahresmonat"),
            CPI.format(1, "120,3", "2020=100", "PREIS1", "Verbraucherpreisindex"),
            CPI.format(3, "...", "2020=100", "PREIS1", "Verbraucherpreisindex"),
        )


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = dict(parse_qsl(form or urlsplit(self.path).query))
        self.server.offices.requests.append((fields, self.headers))
        reply = self.server.offices.reply(fields)
        with suppress(OSError):
            reply(self) if callable(reply) else self.send(*reply)

    do_GET = do_POST = answer  # noqa: N815

    def send(self, status, body, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} if headers is None else headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Team:
    """A workspace, with what its users do."""

    def __init__(self, workspace):
        self.workspace = workspace

    def fetch(self, preset="fred", series=("WPU1017",), name="set", **options):
        series = series if isinstance(series, dict) else dict.fromkeys(series, "")
        return " ".join(
            fetch(self.workspace, name, preset, series, lambda *_: None, Decisions(**options))
        )

    def update(self):
        return " ".join(map(shown, update_fetched(self.workspace, lambda *_: None)))

    def data(self):
        return load_dataset(self.workspace, Key("indices", "set"))

    def files(self):
        return {p: p.read_bytes() for p in self.workspace.folder.rglob("*") if p.is_file()}

    def failure(self):
        """Why an update failed, having changed nothing."""
        before, said = self.files(), self.update()
        assert "its stored data stays in use" in said
        assert self.files() == before
        return said


@contextmanager
def listening(handler=Handler, offices=None, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.offices = offices
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_port
        server.shutdown()


@pytest.fixture
def listen():
    """Start a server on loopback, with TLS if given a context, and get its port."""
    with ExitStack() as servers:
        yield lambda *given, **named: servers.enter_context(listening(*given, **named))


def point_offices_at(port, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setenv("COSTCAST_FRED_URL", f"http://127.0.0.1:{port}/fred")
    monkeypatch.setenv("COSTCAST_FRED_API_URL", f"http://127.0.0.1:{port}/fred-api")
    monkeypatch.delenv("COSTCAST_FRED_KEY", raising=False)
    monkeypatch.setenv("COSTCAST_GENESIS_URL", f"http://127.0.0.1:{port}/genesis")
    monkeypatch.setenv("COSTCAST_GENESIS_TOKEN", "made-up-token")


@pytest.fixture(autouse=True)
def offices(listen, monkeypatch, tmp_path):
    point_offices_at(listen(offices=(offices := Offices())), monkeypatch)
    monkeypatch.setenv("COSTCAST_HOME", os.fspath(tmp_path / "home"))
    monkeypatch.setattr(connection, "PAUSES", (0, 0))
    return offices


@pytest.fixture
def team(tmp_path):
    return Team(Workspace.create(tmp_path / "team"))
