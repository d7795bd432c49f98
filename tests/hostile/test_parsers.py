import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.hostile.parsers import CHECKS

ODD = st.sampled_from(
    [*"\"'\\<>[]{}()&$*,;:.-+\t\r\n\0 09９²ー火😀\ufeff", "NaN", "1e999", "9" * 30]
)
# Where to cut, how much to take out, and what to put in.
SPLICES = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8), ODD | st.just("")), max_size=4)


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@settings(derandomize=True, deadline=None, max_examples=40)
@given(data=st.data(), splices=SPLICES)
def test_a_damaged_input_is_read_soundly_or_refused(check, data, splices):
    text = data.draw(st.sampled_from(CHECKS[check]))
    for share, length, piece in splices:
        at = int(share * len(text))
        text = text[:at] + piece + text[at + length :]
    check(text)
