import pytest

from classifier.grouping.parroting import parrots

PARENT = "うわ、港の倉庫が燃えてる 煙で向こうが見えない"


@pytest.mark.parametrize(
    ("reply", "new_account", "expected"),
    [
        ("@ann 倉庫が燃えてる", False, True),
        ("@ann 港の倉庫が激しく燃えています！煙が大きいですね😱", None, True),
        ("港の倉庫が燃えているのですね。安全第一で良い夜を", True, True),
        ("港の倉庫が燃えているのですね。安全第一で良い夜を", None, False),
        ("その倉庫の隣で働いてます。煙が事務所に入ってきた", None, False),
        ("私も港の倉庫の煙を見ました。今も燃えてる", False, False),
        ("こっちは消防車が6台通った", True, False),
        ("港の煙、こっちからも見えるよ", None, False),
        ("港の煙、こっちからも見えるよ", True, True),
        ("港の倉庫、うちの隣です", None, False),
        ("港で倉庫が燃えてるんですか。煙にご注意ください", None, True),
        ("やば", True, False),
    ],
)
def test_a_reply_parrots_by_how_much_is_its_parents_and_by_its_accounts_age(
    reply, new_account, expected
):
    assert parrots(reply, PARENT, new_account=new_account) is expected
