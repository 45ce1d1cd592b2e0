"""A running `koordctl device-plugin serve`."""
import http.client
import re
import subprocess
from pathlib import Path

from testbed import wait_for


class Plugin:
    def __init__(self, command, log):
        self.log = log.read_text
        with log.open("w") as file:
            self.process = subprocess.Popen(command, stderr=file)
        self.port = int(wait_for("the plugin", lambda: re.search(r"metrics on \S+:(\d+)\n", self.log()))[1])

    def get(self, path):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", path)
        with connection.getresponse() as reply:
            return reply.status, reply.read().decode()

    def wait_for_log(self, text):
        wait_for(f"{text!r} in the log", lambda: text in self.log())

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def footprint(self):
        """Resident KiB and open descriptors."""
        directory = Path(f"/proc/{self.process.pid}")
        resident = re.search(r"RssAnon:\s*(\d+)", (directory / "status").read_text())[1]
        return int(resident), len(list(directory.glob("fd/*")))
