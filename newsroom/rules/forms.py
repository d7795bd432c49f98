"""The forms that edit queries, phrases, mutes and watched accounts."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from newsroom.accounts.models import User
from newsroom.formats.tables import UnreadableFile
from newsroom.posts.models import Post
from newsroom.rules.account_files import AccountReader
from newsroom.rules.changes import lock_rules, save_rule
from newsroom.rules.models import LISTS, Change, Mark, Mute, Phrase, Query, WatchedAccount
from newsroom.rules.phrase_files import PhraseReader
from newsroom.web.stale_forms import StaleGuard
from newsroom.web.starter_names import StarterNameForm

MAX_FILE_BYTES = 50 * 2**20
NIGHT_ENDS = 5  # o'clock
ALWAYS_HELP = _("Even where nothing in the post shows that a programme or a work is meant.")
NETWORKS: dict[str, Any] = {"": _("Any"), "x": "X", "bluesky": "Bluesky"}


def check_file_size(file: UploadedFile) -> None:
    if (file.size or 0) > MAX_FILE_BYTES:
        raise ValidationError(_("The file is larger than %d MB.") % (MAX_FILE_BYTES // 2**20))


def expiry_after(span: str) -> datetime:
    now = timezone.localtime().replace(second=0, microsecond=0)
    if span != "night":
        return now + timedelta(days=int(span))
    morning = now.replace(hour=NIGHT_ENDS, minute=0)
    return morning if morning > now else morning + timedelta(days=1)


class ExpiryField(forms.TypedChoiceField):
    def __init__(self) -> None:
        spans = [
            ("", _("Never")),
            ("night", _("At the next 5:00")),
            ("1", _("In 24 hours")),
            ("7", _("In a week")),
            ("90", _("In 90 days")),
        ]
        super().__init__(
            label=_("Expires"), choices=spans, coerce=expiry_after, empty_value=None, required=False
        )


class RuleForm(StaleGuard, forms.ModelForm):
    change: Change | None = None  # once it is saved, unless nothing differed

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, label_suffix="", **options)  # type: ignore[misc]

    def read_stored(self) -> Mapping[str, Any] | None:
        lock_rules(None)  # before the rule's own row, as in every other change
        return super().read_stored()

    def save_as(self, user: User) -> bool:
        """A refusal is added to the form's errors."""

        def save() -> None:
            self.change = save_rule(self.instance, user)

        return self.save_if_current(save)


class QueryForm(RuleForm, StarterNameForm):
    class Meta:
        model = Query
        fields = ["name", "source", "enabled"]
        widgets = {"source": forms.Textarea({"rows": 9, "lang": "ja", "spellcheck": "false"})}

    def clean_source(self) -> str:
        return self.cleaned_data["source"].replace("\r\n", "\n")


class PhraseForm(RuleForm):
    class Meta:
        model = Phrase
        fields = ["text", "kind", "always", "expires_at"]
        help_texts = {"always": ALWAYS_HELP}
        widgets = {"expires_at": forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")}


class MuteForm(RuleForm):
    expires_at = ExpiryField()

    class Meta:
        model = Mute
        fields = ["author", "network", "expires_at", "note"]
        labels = {"author": _("Handle")}
        widgets = {"network": forms.HiddenInput}

    def clean_author(self) -> str:
        """A card shows a Bluesky author's handle, but their posts arrive under their DID."""
        typed = self.cleaned_data["author"]
        if "." not in (handle := typed.lstrip("@＠").lower()) or "@" in handle:
            return typed
        named = Post.objects.filter(author_handle=handle).order_by("-id")
        return named.values_list("author", flat=True).first() or typed


class AddPhrasesForm(forms.Form):
    lines = forms.CharField(
        label=_("Phrases, one a line"),
        required=False,
        widget=forms.Textarea({"rows": 3, "lang": "ja"}),
    )
    kind = forms.ChoiceField(label=_("List"), choices=LISTS)
    always = forms.BooleanField(
        label=_("Count this title always"), help_text=ALWAYS_HELP, required=False
    )
    expires_at = ExpiryField()
    file = forms.FileField(
        label=_("Or a file"),
        validators=[check_file_size],
        required=False,
        help_text=_("A list as text, or a table as CSV, TSV or xlsx with a column “text”."),
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, label_suffix="", **options)  # type: ignore[misc]

    def clean(self) -> None:
        if self.errors:
            return
        fields = self.cleaned_data
        self.reader = PhraseReader(fields["kind"], fields["expires_at"], fields["always"])
        self.reader.read_lines(fields["lines"].splitlines())
        if file := fields["file"]:
            try:
                self.reader.read_file(file.file, file.name)
            except UnreadableFile as error:
                raise ValidationError(str(error)) from error


class AccountForm(RuleForm):
    class Meta:
        model = WatchedAccount
        fields = ["author", "network", "mark", "name"]
        labels = {
            "author": _("Handle"),
            "network": _("Network"),
            "mark": _("Mark"),
            "name": _("Name"),
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        own = self["network"].value() or ""  # a file or a post may name any
        self.fields["network"].widget = forms.Select(choices=[*{own: own, **NETWORKS}.items()])


class AddAccountsForm(forms.Form):
    lines = forms.CharField(
        label=_("Handles or links to profiles, one a line"),
        required=False,
        widget=forms.Textarea({"rows": 4, "spellcheck": "false"}),
    )
    mark = forms.ChoiceField(label=_("Mark"), choices=Mark)
    network = forms.ChoiceField(label=_("Network"), choices=NETWORKS, required=False)
    file = forms.FileField(
        label=_("Or a file"),
        validators=[check_file_size],
        required=False,
        help_text=_("Text, CSV, TSV or xlsx. It may have the columns handle, mark, name, network."),
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, label_suffix="", **options)  # type: ignore[misc]

    def clean(self) -> None:
        if self.errors:
            return
        fields = self.cleaned_data
        self.reader = AccountReader(fields["mark"], fields["network"])
        self.reader.read_lines(fields["lines"].splitlines())
        if file := fields["file"]:
            try:
                self.reader.read_file(file.file)
            except UnreadableFile as error:
                raise ValidationError(str(error)) from error
        if not self.reader.accounts:
            raise ValidationError(self.reader.skipped[:20] or _("Give at least one handle."))
