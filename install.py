"""Installs Hinomi into .venv, for make. It must run on a Python that is too old, to say so."""

import argparse
import platform
import subprocess
import sys
from pathlib import Path

PYTHON = Path(".venv/bin/python")
PIP = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
PIP += ["--constraint", "constraints.txt"]
# PyPI's PyTorch for Linux brings 3 GB of CUDA packages, which only training on a GPU uses.
CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def refusal(python: "tuple[int, ...]", system: str, machine: str, version: str) -> str:
    """Why Hinomi cannot be installed, or "". `version` is that of macOS, or of glibc on Linux."""
    release = tuple(int(part) for part in version.split(".")[:2] if part.isdecimal())
    elsewhere = "Run it in Docker or on Linux: see docs/deployment.md."
    if system not in ("Linux", "Darwin"):
        return f"Hinomi runs on Linux and macOS. {elsewhere}"
    if system == "Darwin" and (machine != "arm64" or release < (14,)):
        return f"PyTorch needs macOS 14 or later, and a Python for Apple silicon. {elsewhere}"
    if system == "Linux" and (machine not in ("x86_64", "aarch64") or release < (2, 28)):
        return "PyTorch needs a 64-bit Intel, AMD or Arm Linux with glibc 2.28 or later."
    if not (3, 11) <= python < (3, 15):
        return "Hinomi needs Python 3.11 to 3.14. Name one, as in: make demo PYTHON=python3.13"
    return ""


def say(step: str) -> None:
    print(step, file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true", help="with the linters and test tools")
    parser.add_argument("--gpu", action="store_true", help="PyTorch with CUDA")
    options, system = parser.parse_args(), platform.system()
    version = platform.mac_ver()[0] or platform.libc_ver()[1]
    if reason := refusal(sys.version_info[:2], system, platform.machine(), version):
        sys.exit(reason)

    say("[1/3] Making .venv")
    if not PYTHON.with_name("pip").exists() and subprocess.call(
        [sys.executable, "-mvenv", ".venv"]
    ):
        sys.exit("Could not make .venv. On Debian and Ubuntu, install python3-venv.")
    say("[2/3] Installing PyTorch")
    if system == "Linux" and not options.gpu:
        from_index = ["--no-deps", "--retries=0", "--timeout=15", f"--index-url={CPU_INDEX}"]
        if subprocess.run([*PIP, *from_index, "torch"], capture_output=True).returncode:
            say(f"      {CPU_INDEX} cannot be reached. PyPI's build is 3 GB larger.")
    say("[3/3] Installing Hinomi and what it needs. The first time, this takes a few minutes")
    sys.exit(subprocess.call([*PIP, "--editable", ".[dev]" if options.dev else "."]))


if __name__ == "__main__":
    main()
