"""Replaces the transport of `requests` in a job. Every request gets served.zip from the run's folder.

While a file named `stall` is there, the download hangs half way.
"""

import io
import os
import time
from pathlib import Path

import requests
import urllib3


class Body(io.BytesIO):
    def read(self, size=-1):
        while self.tell() and Path("stall").exists():
            time.sleep(0.1)
        return super().read(min(size, len(self.getvalue()) // 2))


def send(self, request, **options):
    response, content = requests.Response(), Path("served.zip").read_bytes()
    response.request, response.status_code = request, 200
    response.url = "https://mock.invalid/data.zip"
    response.raw = urllib3.HTTPResponse(Body(content), preload_content=False)
    response.headers.update(
        {"Content-Length": str(len(content)), "Content-Type": "application/zip"}
    )
    return response


requests.adapters.HTTPAdapter.send = send
os.environ.pop("KAGGLE_API_TOKEN", None)
os.environ |= {"HOME": os.getcwd(), "KAGGLE_CONFIG_DIR": os.getcwd()}
os.environ |= {"KAGGLE_USERNAME": "tester", "KAGGLE_KEY": "not-a-real-key"}
