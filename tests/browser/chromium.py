"""Finding the machine's Chromium, for tests, benchmarks and screenshots."""

import shutil

# The headless shell opens a page for a third of the CPU.
NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


def find_chromium():
    return next(filter(None, map(shutil.which, NAMES)), None)
