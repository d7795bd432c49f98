import pytest

from newsroom.incidents import tasks
from newsroom.incidents.models import Report
from newsroom.incidents.queue import request_grouping

pytestmark = pytest.mark.both_setups


def test_the_sweep_groups_what_has_stood_since_the_last_one(make_post):
    tasks.group_waiting()
    request_grouping([make_post(score=0.9).pk])
    tasks.group_waiting()
    assert not Report.objects.exists()
    tasks.group_waiting()
    assert Report.objects.count() == 1
