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
from tests.drill.faults import Scene, faults_for, wait_for
from tests.drill.inspection import await_recovery, exercise_the_other_parts, losses
from tests.drill.traffic import Traffic
from tests.mock_services.bluesky import MockBluesky
from tests.running_desk import OFFLINE, RunningDesk
from tests.separate_parts import SeparateParts
from tests.servers import new_databases, running_servers

BATCHES_A_FAULT = 40
PREPARE = """
from newsroom.api.tokens.store import issue_token
Source.objects.create(kind="bluesky", name="Bluesky", address={address!r}, enabled=True)
print(issue_token(User.objects.get(username="admin"), "drill"))
"""


def stage(stack, setup, posts):
    """A running desk with two scoring workers. Only its log is left afterwards."""
    folder = Path(mkdtemp(prefix=f"hinomi-drill-{setup}-"))
    folder.chmod(0o711)
    stack.callback(shutil.rmtree, folder / "home")
    print(f"\n{setup}: the desk's log is {folder / 'log'}", flush=True)
    disk = folder / "home"
    mounted = stack.enter_context(small_disk(disk, megabytes=400 + posts // 100))
    if not mounted:
        print("  NOT TRIED: a full disk. Mounting a tmpfs takes root, on Linux.")
    environment = OFFLINE | {"PYTHONPATH": str(Path(__file__).parent / "poison")}
    if setup == "distributed":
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
    return Scene(desk, Traffic(desk, token, bluesky), servers, disk if mounted else None)


def suffer(scene, fault, posts):
    """Strikes while `posts` are being sent. Returns the answers that no client should have had."""
    traffic, processes = scene.traffic, scene.desk.processes()
    answers = traffic.answers.copy()
    traffic.batch, traffic.due = math.ceil(posts / BATCHES_A_FAULT), posts
    wait_for(lambda: traffic.due < 0.75 * posts and traffic.verdicts, "the traffic to flow")
    started = time.monotonic()
    fault.strike(scene)
    wait_for(lambda: not traffic.due, "every post to be acknowledged")
    await_recovery(scene)
    refused = {
        status: count
        for status, count in (traffic.answers - answers).items()
        if not 200 <= status < 300
    }
    ended = sorted(processes[pid] for pid in processes.keys() - scene.desk.processes().keys())
    print(
        f"  {fault.name}: caught up after {time.monotonic() - started:.0f} s; "
        f"refusals by status {refused or 'none'}; restarted {', '.join(ended) or 'nothing'}",
        flush=True,
    )
    return sum(count for status, count in refused.items() if status not in fault.refusals)


def drill(setup, posts, chosen):
    with ExitStack() as stack:
        scene = stage(stack, setup, posts)
        faults = [fault for fault in faults_for(scene) if chosen in fault.name]
        with scene.traffic.flowing():
            await_recovery(scene)
            wrong = sum(suffer(scene, fault, math.ceil(posts / len(faults))) for fault in faults)
        exercise_the_other_parts(scene.desk)
        scene.desk.wait_until_scored()
        broken = losses(scene) | {"unexpected refusals": wrong}
        scene.desk.stop()
        broken["processes left behind"] = len(scene.desk.processes())
    traffic = scene.traffic
    print(
        f"  {len(traffic.acknowledged):,} posts and {len(traffic.verdicts):,} verdicts were "
        f"acknowledged; the slowest verdict took {traffic.slowest_verdict:.1f} s"
    )
    for promise, count in broken.items():
        print(f"  {promise}: {count}")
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
