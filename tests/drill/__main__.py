import argparse
import math
import os
import shutil
import signal
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import mkdtemp

from tests.drill.disk import small_disk
from tests.drill.faults import Setup, faults_for
from tests.drill.inspection import await_recovery, losses
from tests.drill.jobs import exercise_every_job, wait_for
from tests.drill.traffic import Traffic
from tests.mock_services.bluesky import MockBluesky
from tests.mock_services.receivers import MockReceivers
from tests.running_desk import FAULTS, OFFLINE, RunningDesk
from tests.separate_parts import SeparateParts
from tests.servers import new_databases, running_servers

BATCHES_A_FAULT = 40
PREPARE = """
from newsroom.api.tokens import issue_token
Source.objects.create(kind="bluesky", name="Bluesky", address={address!r}, enabled=True)
print(issue_token(User.objects.get(username="admin"), "drill"))
"""


def start_desk(stack, name, posts):
    """A running desk with two scoring workers. Only its log is left afterwards."""
    folder = Path(mkdtemp(prefix=f"hinomi-drill-{name}-"))
    folder.chmod(0o711)
    stack.callback(shutil.rmtree, folder / "home")
    print(f"\n{name}: the desk's log is {folder / 'log'}", flush=True)
    disk = folder / "home"
    mounted = stack.enter_context(small_disk(disk, megabytes=400 + posts // 100))
    if not mounted:
        print("  NOT TRIED: a full disk. Mounting a tmpfs takes root, on Linux.")
    environment, clock = OFFLINE | {"PYTHONPATH": str(FAULTS), "no_proxy": "127.0.0.1"}, None
    if library := next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None):
        (clock := folder / "clock").write_text("+0")
        environment |= {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(clock),
            "FAKETIME_CACHE_DURATION": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }
    else:
        print("  NOT TRIED: a step of the clock. Install faketime.")
    if name == "distributed":
        servers = stack.enter_context(running_servers(within=disk))
        desk = SeparateParts(folder, **environment, **new_databases(servers.environment))
    else:
        servers, desk = None, RunningDesk(folder, **environment, DATABASE_URL="", REDIS_URL="")
    bluesky = stack.enter_context(closing(MockBluesky()))
    stack.callback(desk.stop)
    desk.start(workers=2)
    desk.add_users(editor="EDITOR", admin="ADMIN")
    token = desk.python(PREPARE.format(address=bluesky.address)).strip()
    wait_for(lambda: bluesky.streams, "the live source to connect")
    webhook = stack.enter_context(closing(MockReceivers())).addresses["webhook"]
    traffic = Traffic(desk, token, bluesky)
    return Setup(desk, traffic, webhook, servers, disk if mounted else None, clock)


def run_fault(setup, fault, posts):
    """Causes it while `posts` are being sent. Counts the answers that it does not explain."""
    traffic, processes = setup.traffic, setup.desk.processes()
    answers = traffic.answers.copy()
    traffic.batch, traffic.due = math.ceil(posts / BATCHES_A_FAULT), posts
    wait_for(lambda: traffic.due < 0.75 * posts and traffic.verdicts, "the traffic to flow")
    started = time.monotonic()
    fault.cause(setup)
    wait_for(lambda: not traffic.due, "every post to be acknowledged")
    await_recovery(setup)
    refused = {
        status: count
        for status, count in (traffic.answers - answers).items()
        if not 200 <= status < 300
    }
    ended = sorted(processes[pid] for pid in processes.keys() - setup.desk.processes().keys())
    print(
        f"  {fault.name}: caught up after {time.monotonic() - started:.0f} s; "
        f"refusals by status {refused or 'none'}; restarted {', '.join(ended) or 'nothing'}",
        flush=True,
    )
    return sum(count for status, count in refused.items() if status not in fault.refusals)


def drill(name, posts, chosen):
    with ExitStack() as stack:
        setup = start_desk(stack, name, posts)
        faults = [fault for fault in faults_for(setup) if chosen in fault.name]
        with setup.traffic.flowing():
            await_recovery(setup)
            wrong = sum(run_fault(setup, fault, math.ceil(posts / len(faults))) for fault in faults)
        exercise_every_job(setup)
        setup.desk.wait_until_scored()
        broken = losses(setup) | {"unexpected refusals": wrong}
        setup.desk.stop()
        broken["processes left behind"] = len(setup.desk.processes())
    traffic = setup.traffic
    print(
        f"  {len(traffic.acknowledged):,} posts and {len(traffic.verdicts):,} verdicts were "
        f"acknowledged; the slowest verdict took {traffic.slowest_verdict:.1f} s"
    )
    for kind, count in broken.items():
        print(f"  {kind}: {count}")
    return not any(broken.values())


def main():
    parser = argparse.ArgumentParser(description="Send posts and verdicts to a desk, and break it.")
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--setup", choices=["embedded", "distributed"], help="default: both")
    parser.add_argument("--fault", default="", help="only those with this in their names")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it clears up
    for name in [name for name in os.environ if name.startswith("HINOMI_")]:
        del os.environ[name]
    setups = [options.setup] if options.setup else ["embedded", "distributed"]
    passed = [drill(setup, options.posts, options.fault) for setup in setups]
    sys.exit(None if all(passed) else "The drill failed.")


main()
