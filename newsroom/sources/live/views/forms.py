"""The forms for a source's settings and its X rules."""

import re
import secrets
from collections.abc import Iterator
from typing import Any
from urllib.parse import SplitResult, urlsplit

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from classifier.signals.places.prefectures import PREFECTURES
from classifier.text.query import parse
from newsroom.rules.models import Query
from newsroom.sources.live.public_network import is_private_host
from newsroom.sources.live.x.rules import MAX_LENGTH, MAX_RULES, draft_rules, places_in
from newsroom.sources.models import Source, SourceKind, SourceProblem
from newsroom.web.client_address import is_encrypted_or_local
from newsroom.web.stale_forms import FIELD, StaleGuard

_X_FIELDS = {"token", "daily_cap"}
_OWN_FIELDS: dict[str, set[str]] = {
    SourceKind.BLUESKY: set(),
    SourceKind.JMA: set(),
    SourceKind.MASTODON: {"token", "federated"},
    SourceKind.MISSKEY: {"token", "federated"},
    SourceKind.X_STREAM: _X_FIELDS,
    SourceKind.X_SEARCH: _X_FIELDS,
}
_X_TOKEN_HELP = _("The app’s bearer token, from X’s developer console.")
_TOKEN_HELP = {
    SourceKind.MASTODON.value: _(
        "A user’s access token with the read:statuses scope, from Preferences, Development."
    ),
    SourceKind.MISSKEY.value: _(
        "Only needed where the server hides its timeline from visitors. It must have the "
        "read:account permission, “View your account information”."
    ),
    SourceKind.X_STREAM.value: _X_TOKEN_HELP,
    SourceKind.X_SEARCH.value: _X_TOKEN_HELP,
}


class SourceForm(StaleGuard, forms.ModelForm):
    clear_token = forms.BooleanField(label=_("Remove the saved token"), required=False)

    class Meta:
        model = Source
        fields = [
            "name",
            "address",
            "token",
            "clear_token",
            "federated",
            "japanese_only",
            "daily_cap",
        ]
        widgets = {"token": forms.PasswordInput(attrs={"autocomplete": "new-password"})}
        help_texts = {
            "name": _("Shown on its posts. It cannot be changed later."),
            "daily_cap": _("Posts a day. Reading stops there until midnight. Empty means no cap."),
        }

    def __init__(self, data: Any, *, instance: Source) -> None:
        super().__init__(data, instance=instance, label_suffix="")
        wanted = {FIELD, "address", "japanese_only", *_OWN_FIELDS[instance.kind]}
        if not instance.id:
            wanted.add("name")
        if instance.kind == SourceKind.MISSKEY and instance.token:  # the others need theirs
            wanted.add("clear_token")
        if instance.kind == SourceKind.JMA:
            wanted.remove("japanese_only")
        self.fields = {name: field for name, field in self.fields.items() if name in wanted}
        if token := self.fields.get("token"):
            kept = _("A token is saved. Leave this empty to keep it.")
            token.help_text = f"{_TOKEN_HELP[instance.kind]} {kept if instance.token else ''}"
        if instance.kind in (SourceKind.MASTODON, SourceKind.MISSKEY):
            self.fields["address"].help_text = _("The server, such as social.example.jp.")
        if not instance.id:
            usual = {"bluesky": settings.BLUESKY_URL, "jma": settings.JMA_URL}.get(
                instance.kind, ""
            )
            self.initial["address"] = "https://api.x.com" if instance.is_x else usual
            self.initial["name"] = "X" if instance.is_x else instance.get_kind_display()
            instance.rule_tag = f"hinomi-{secrets.token_hex(4)}"

    def clean_address(self) -> str:
        scheme = "ws" if self.instance.kind == SourceKind.BLUESKY else "http"
        parts = _split_address(self.cleaned_data["address"], scheme)
        if parts.query or parts.fragment or "@" in parts.netloc:
            raise forms.ValidationError(_("Give the address without a password, ? or #."))
        # People paste the page that they are on, such as /home.
        path = (parts.path.rstrip("/") or "/subscribe") if scheme == "ws" else ""
        if self.instance.kind == SourceKind.JMA:  # the folder of its feeds
            path = re.sub(r"/(\w+\.xml)?$", "", parts.path)
        return f"{parts.scheme}://{parts.netloc.lower()}{path}"

    def clean_token(self) -> str:
        token = self.cleaned_data["token"].removeprefix("Bearer ")
        if not re.fullmatch(r"[!-~]*", token):
            raise forms.ValidationError(_("A token has no spaces or full-width characters."))
        if not (address := self.cleaned_data.get("address")):
            return token
        # A saved token is never sent to an address that it was not given for.
        if address == self.instance.address and not self._clears_token():
            token = token or self.instance.token
        if not token and self.instance.kind != SourceKind.MISSKEY:
            raise forms.ValidationError(_("Enter the token for this address."))
        if token and not is_encrypted_or_local(address):
            raise forms.ValidationError(_("A token is only sent over https."))
        return token

    def _clears_token(self) -> bool:
        return "clear_token" in self.fields and bool(self["clear_token"].data)

    def clean(self) -> None:
        super().clean()
        self.cleaned_data.pop("clear_token", None)  # what is left is saved as it is


class FeedForm(StaleGuard, forms.ModelForm):
    class Meta:
        model = Source
        fields = ["name", "address", "allow_private"]
        help_texts = {
            "name": _("Who publishes it. Shown on its items, and cannot be changed later."),
            "address": _("Of the RSS or Atom feed itself, not of the site."),
            "allow_private": _("An admin can let this feed reach your own network."),
        }

    def __init__(self, data: Any, *, instance: Source, is_admin: bool) -> None:
        super().__init__(data, instance=instance, label_suffix="")
        instance.japanese_only = False
        if instance.id:
            del self.fields["name"]
        self.fields["allow_private"].disabled = not is_admin

    def clean_address(self) -> str:
        parts = _split_address(self.cleaned_data["address"], "http")
        if "@" in parts.netloc:
            raise forms.ValidationError(_("Give the address without a password."))
        return parts._replace(fragment="").geturl()

    def clean(self) -> None:
        if not (address := self.cleaned_data.get("address")):
            return
        # An admin's leave holds only for the address that it was given for.
        if self.fields["allow_private"].disabled and address != self.instance.address:
            self.cleaned_data["allow_private"] = False
        allowed = self.cleaned_data["allow_private"]
        if not allowed and is_private_host(urlsplit(address).hostname or ""):
            self.add_error("address", SourceProblem.PRIVATE.label)


def _split_address(typed: str, scheme: str) -> SplitResult:
    """`scheme` is http or ws. An address without one gets its encrypted form."""
    address = typed if "://" in typed else f"{scheme}s://{typed}"
    try:
        parts = urlsplit(address)
        valid = parts.hostname and parts.hostname.encode("idna") and parts.port != 0
    except ValueError:
        valid = False
    if not valid or parts.scheme not in (scheme, f"{scheme}s") or re.search(r"\s", address):
        raise forms.ValidationError(
            _("Give an address that starts with %(scheme)s://.") % {"scheme": f"{scheme}s"}
        )
    return parts


class RulesForm(StaleGuard):
    rules = forms.CharField(
        label=_("Rules"),
        required=False,
        widget=forms.Textarea(attrs={"rows": 12, "lang": "ja", "spellcheck": "false"}),
        help_text=_(
            "One a line, in X’s own syntax. You pay for every post that any of them finds."
        ),
    )

    def __init__(self, source: Source, data: Any = None, initial: Any = None) -> None:
        self.source = source
        super().__init__(data, initial=initial or self._saved(), label_suffix="")

    def read_stored(self) -> dict[str, str] | None:
        locked = Source.objects.select_for_update().filter(id=self.source.id).first()
        return self._saved() if locked else None

    def _saved(self) -> dict[str, str]:
        return {"rules": "\n".join(rule.value for rule in self.source.rules.all())}

    def clean_rules(self) -> list[str]:
        # To X a full-width space is part of a word.
        lines = [" ".join(line.split()) for line in self.cleaned_data["rules"].splitlines()]
        longest, most = MAX_LENGTH[self.source.kind], MAX_RULES[self.source.kind]
        for number, line in enumerate(lines, 1):
            if len(line) > longest:
                raise forms.ValidationError(
                    _("Line %(line)d has %(length)d characters; X allows %(limit)d.")
                    % {"line": number, "length": len(line), "limit": longest}
                )
        rules = list(dict.fromkeys(filter(None, lines)))
        if len(rules) > most:
            raise forms.ValidationError(
                _("This source can have %(limit)d rules at most.") % {"limit": most}
            )
        return rules


class DraftForm(forms.Form):
    queries = forms.ModelMultipleChoiceField(
        Query.objects.filter(enabled=True),
        label=_("Desk queries"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    prefecture = forms.ChoiceField(
        label=_("A prefecture and its municipalities"),
        required=False,
        choices=[("", "—"), *((name, name) for name in PREFECTURES)],
    )
    places = forms.CharField(
        label=_("Other place names"),
        required=False,
        max_length=2_000,
        help_text=_("With spaces between. Given queries and places, a post must match both."),
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data, label_suffix="")

    def clean(self) -> None:
        if not (self.errors or any(self.cleaned_data.values())):
            raise forms.ValidationError(_("Choose a query or a place to start from."))

    def rules(self) -> Iterator[str]:
        chosen = self.cleaned_data
        places = re.findall(r"[^\s,、，]+", chosen["places"])
        if chosen["prefecture"]:
            places += places_in(chosen["prefecture"])
        return draft_rules([parse(query.source) for query in chosen["queries"]], places)
