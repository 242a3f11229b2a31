"""Every page and form, first and warm: `python benchmarks/pages.py [FOLDER ...]`.

Each FOLDER is a workspace, of which a copy is used. Without one, the real US indices, Michigan's
contracts and Cambridge's buildings are used. Times are the server's CPU times. A first time
includes the libraries and the parts of the edition that no earlier page has loaded.
"""

import re
import sys
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote_plus, urljoin, urlsplit

import httpx
import psutil

from bench import DATA, homes
from costcast_addin.client import Client

REPEATS = 3
_NOT_TIMED = re.compile(r"/new/|/static/")
UPLOADS = [
    "indices/us.csv",
    "buildings/cambridge.csv",
    "formats/bid_tabs/michigan_2024-12-06.xlsx",
    "bids/michigan.csv",
]


class Timer:
    def __init__(self, home: Path) -> None:
        facts = Client(home, sys.executable).ensure_running()
        self._server = psutil.Process(facts["pid"])
        self._browser = httpx.Client(
            base_url=f"http://127.0.0.1:{facts['port']}",
            headers={"Authorization": f"Bearer {facts['token']}"},
            follow_redirects=True,
            timeout=None,
            trust_env=False,
        )
        print(f"First    Warm\n{1000 * self._spent():5.0f} ms{'':10}starting the server")

    def _spent(self) -> float:
        return sum(self._server.cpu_times()[:2])

    def __call__(self, address: str, note: str = "", **form: Any) -> httpx.Response:
        times = [self._spent()]
        for _ in range(1 + REPEATS):
            reply = self._browser.request("POST" if form else "GET", address, **form)
            reply.raise_for_status()
            times.append(self._spent())
        first, warm = 1000 * (times[1] - times[0]), 1000 * (times[-1] - times[1]) / REPEATS
        shown = re.sub(r"^/(w/w\w{8}|w\w{8}/e[\w-]+)", "", address)[:70]
        print(f"{first:5.0f} ms {warm:5.0f} ms  {shown} {note}", flush=True)
        return reply


def time_pages(timed: Timer) -> None:
    """It follows every link from the first page, once for each path and set of parameters."""
    waiting, seen = ["/"], set()
    while waiting:
        parts = urlsplit(address := waiting.pop(0))
        if (shape := (parts.path, *re.findall(r"(\w+)=", parts.query))) in seen:
            continue
        seen.add(shape)
        reply = timed(address)
        page, path = reply.text, reply.url.path
        links = (urljoin(path, unescape(each)) for each in re.findall(r'href="([^"#]+)', page))
        waiting += [each for each in links if not _NOT_TIMED.search(each)]
        if 'name="size"' in page:
            waiting.append(f"{path}?size=40000&date=2026-06")
        if 'name="old"' in page:
            ids = re.findall(r'<option value="(e[^"]+)', page)
            waiting.append(f"{path}?old={ids[-1]}&new={ids[0]}")
        if not parts.query:
            time_forms(timed, path, page)


def time_forms(timed: Timer, path: str, page: str) -> None:
    if items := re.findall(r'href="\?pay_item=([^"]+)', page):
        lines = "\n".join([f"{unquote_plus(unescape(item))}\t100" for item in items] * 8)
        timed(path, f"a schedule of {8 * len(items)} lines", data={"lines": lines})
    if trade := re.search(r'<datalist id="trades"><option value="([^"]+)', page):
        timed(f"{path}/preview", data={"name": unescape(trade[1]), "rate": "4"})
    if path.endswith("/data"):
        for file in UPLOADS:
            sent = {"files": (Path(file).name, (DATA / file).read_bytes())}
            timed(urljoin(path, "import"), file, files=sent)


if __name__ == "__main__":
    for home in homes(sys.argv[1:]):
        time_pages(Timer(home))
