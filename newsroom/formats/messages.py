"""Messages that are written now and read later, perhaps in another language."""

from collections.abc import Sequence
from typing import Any, Self

from django.conf import settings
from django.utils import translation


class Translatable(str):
    """As `gettext`, but it and the result of its `format` can be translated again.

    Import it as `_`, so that makemessages finds the texts.
    """

    msgid: str
    values: dict[str, Any]

    def __new__(cls, msgid: str, /, **values: Any) -> Self:
        text = translation.gettext(msgid)
        message = super().__new__(cls, text.format(**values) if values else text)
        message.msgid, message.values = msgid, values
        return message

    def __str__(self) -> Self:  # so that it survives `str(error)`
        return self

    def format(self, **values: Any) -> "Translatable":  # type: ignore[override]
        return Translatable(self.msgid, **values)


def retranslated(text: Any) -> Any:
    """A `Translatable` in the language that is active now, and anything else as it is."""
    if not isinstance(text, Translatable):
        return text
    return Translatable(
        text.msgid, **{name: retranslated(each) for name, each in text.values.items()}
    )


def in_every_language(texts: Sequence[str]) -> list[dict[str, str]]:
    """For each text, its wording by language code."""
    wordings: list[dict[str, str]] = [{} for _text in texts]
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            for wording, text in zip(wordings, texts, strict=True):
                wording[language] = retranslated(text)
    return wordings


def in_active_language(wording: dict[str, str]) -> str:
    """Or else in any that it has."""
    return wording.get(translation.get_language() or "") or next(iter(wording.values()), "")
