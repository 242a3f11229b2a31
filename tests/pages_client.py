"""The web pages without a browser or a server process."""

import html
import io
import re
from urllib.parse import urlencode

from costcast_server.app import create_app


class Pages:
    """A workspace's pages, served in this process."""

    def __init__(self, workspace, language="en-US"):
        self.workspace, self.own = workspace, f"/w/{workspace.id}/"
        app = create_app("token", 1, str(workspace.folder), list)
        app.testing = True
        self._client = app.test_client()
        self._client.environ_base["HTTP_ACCEPT_LANGUAGE"] = language

    def open(self, path, form=None):
        self.reply = reply = self._client.open(
            path if path.startswith("/") else self.own + path,
            method="POST" if form else "GET",
            data=form,
            headers={"Host": "localhost:1", "Authorization": "Bearer token"},
            follow_redirects=True,
        )
        self.text = html.unescape(reply.get_data().decode(errors="replace"))
        return self.text

    def values(self, name):
        return re.findall(rf'name="{name}"[^>]* value="([^"]*)"', self.text)

    def preview(self, file, content, **form):
        self.open("import", {"files": (io.BytesIO(content), file), **form})
        kinds = re.findall(r'value="(\w+)" (?:selected|checked)', self.text)
        return self.values("name")[0], kinds

    def save(self, name, kinds, **form):
        kept = {each: self.values(each)[0] for each in ("upload", "seen")}
        kept |= {"name": name, "kind": kinds[0], "also": kinds[1:], "save": ""}
        return self.open("import", kept | form)

    def edit(self, section, entry, **form):
        """Open an entry in its form, and send that with the given fields."""
        address = f"settings?{urlencode({section: entry})}"
        seen = re.search(r'name="editing" .*name="seen" value="(\w+)"', self.open(address))[1]
        return self.open(address, {"section": section, "editing": entry, "seen": seen} | form)

    def remove(self, section, name):
        found = re.search(
            rf'name="seen" value="(\w+)">\s*<input[^>]*"{section}">\s*<input[^>]*"{name}">',
            self.open("settings"),
        )
        form = {"section": section, "seen": found[1], "remove": [section, name]}
        return self.open("settings", form)
