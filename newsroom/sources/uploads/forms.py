"""The forms for choosing a file and its layout."""

from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.conf import settings
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from newsroom.sources.labels import Labels
from newsroom.sources.models import Upload
from newsroom.sources.uploads.preview import UploadPreview
from newsroom.sources.uploads.storage import MAX_UPLOAD_BYTES

TOO_LARGE = _("The file is larger than 1 GB. Gzip it, split it, or use the ingest command.")
COLUMN_LABELS = {
    "text": _("Text"),
    "created_at": _("Date, or date and time"),
    "clock": _("Time of day"),
    "author": _("Author"),
    "url": _("Link"),
    "id": _("Id"),
    "media": _("Pictures"),
    "reply_to": _("Reply to"),
}


class FileForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        widget=forms.FileInput({"data-limit": MAX_UPLOAD_BYTES, "data-too-large": TOO_LARGE}),
    )


class LayoutForm(forms.Form):
    """Starts with the detected layout. Only the columns that the user changes are saved."""

    no_header = forms.BooleanField(label=_("The first row is a post"), required=False)
    lines = forms.BooleanField(label=_("Every line is a post"), required=False)
    zone = forms.ChoiceField(
        label=_("Zone of times that state none"),
        choices=lambda: [
            ("", _("Usual ({zone})").format(zone=settings.TIME_ZONE)),
            *((name, name) for name in ["UTC", *sorted(available_timezones() - {"UTC"})]),
        ],
        required=False,
    )
    labels = forms.ChoiceField(label=_("Verdicts"), choices=Labels.choices, required=False)

    def __init__(self, upload: Upload, preview: UploadPreview, data: Any = None) -> None:
        initial = {name: getattr(upload, name) for name in self.base_fields}
        super().__init__(data, initial=initial, label_suffix="")
        self.upload = upload
        if not (header := preview.header):
            del self.fields["no_header"]
            return
        choices = [("", "—")] + [
            (str(number), f"{number}. {Truncator(name or example).chars(24)}")
            for number, name, example in preview.columns
        ]
        for key, label in COLUMN_LABELS.items():
            self.fields[key] = forms.ChoiceField(label=label, choices=choices, required=False)
            self.initial[key] = str(header.columns[key] + 1) if key in header.columns else ""

    def column_fields(self) -> list[forms.BoundField]:
        return [self[key] for key in COLUMN_LABELS if key in self.fields]

    def choices(self) -> dict[str, Any]:
        """For the fields of `Upload`. Columns that were not changed stay auto-detected."""
        sent = [key for key in COLUMN_LABELS if key in self.data]
        changed = {key: self.cleaned_data[key] for key in sent if key in self.changed_data}
        kept = {
            key: column
            for key, column in self.upload.columns.items()
            if not (column and column in changed.values())
        }
        return {
            "columns": kept | changed,
            "no_header": self.cleaned_data.get("no_header", False),
            "lines": self.cleaned_data["lines"],
            "zone": self.cleaned_data["zone"],
            "labels": self.cleaned_data["labels"],
        }
