"""Reading and editing one incident: status, notes, merge, split and undo."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers, status
from rest_framework.response import Response

from newsroom.accounts.models import Role
from newsroom.api.access import ApiRequest
from newsroom.api.bodies import MAX_ITEMS
from newsroom.api.endpoint import Endpoint, operation
from newsroom.api.endpoints.incidents import IncidentSerializer, UserField, current_incident
from newsroom.api.inputs import Body, IdField
from newsroom.api.paging import PageParameters
from newsroom.incidents import editing, merging, undoing
from newsroom.incidents.models import MAX_NOTE_LENGTH, Event, Incident, Note, Status


class DecisionSerializer(Body):
    """Only the keys that are sent change."""

    status = serializers.ChoiceField(Status.values)
    headline = serializers.CharField(
        allow_blank=True,
        max_length=Incident._meta.get_field("title").max_length,
        help_text="Empty for the automatic one",
    )
    assignee = UserField(allow_blank=True, help_text="A user name, or empty for nobody")


class NoteSerializer(Body):
    """A line in an incident's log: an editor's note, or something that was done to it."""

    id = serializers.IntegerField(read_only=True)
    event = serializers.ChoiceField(Event.values, read_only=True)
    text = serializers.CharField(max_length=MAX_NOTE_LENGTH)
    editor = serializers.CharField(read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)
    can_be_undone = serializers.BooleanField(read_only=True)


class MergeSerializer(Body):
    """The incident to take in."""

    other = IdField()


class SplitSerializer(Body):
    """The posts that belong elsewhere."""

    posts = serializers.ListField(child=IdField(), min_length=1, max_length=MAX_ITEMS)


class OneIncident(Endpoint):
    @operation("read_incident", Role.EDITOR, responses=IncidentSerializer)
    def get(self, request: ApiRequest, id: int) -> Response:
        """One incident or, if it was merged, the one that took it in."""
        return Response(IncidentSerializer(current_incident(id)).data)

    @operation(
        "change_incident", Role.EDITOR, request=DecisionSerializer, responses=IncidentSerializer
    )
    def patch(self, request: ApiRequest, id: int) -> Response:
        """Set its status, headline or assignee. The grouping never undoes these."""
        incident, editor = current_incident(id), request.user
        decided = DecisionSerializer.read(request.data, partial=True)
        with transaction.atomic():
            if "status" in decided:
                incident = editing.set_status(incident, editor, decided["status"])
            if "headline" in decided:
                incident = editing.rename(incident, editor, decided["headline"])
            if "assignee" in decided:
                incident = editing.assign(incident, editor, decided["assignee"])
        return Response(IncidentSerializer(incident).data)


class Notes(Endpoint):
    @operation(
        "list_notes", Role.EDITOR, parameters=PageParameters, responses=NoteSerializer(many=True)
    )
    def get(self, request: ApiRequest, id: int) -> Response:
        """An incident's log, the earliest first."""
        notes = current_incident(id).notes.select_related("editor").order_by("id")
        return self.page(notes, NoteSerializer)

    @operation("add_note", Role.EDITOR, request=NoteSerializer, responses={201: NoteSerializer})
    def post(self, request: ApiRequest, id: int) -> Response:
        """Add a note, which is also part of the shift handover."""
        incident, text = current_incident(id), NoteSerializer.read(request.data)["text"]
        with transaction.atomic():
            note = editing.add_note(incident, request.user, text).notes.latest("id")
        return Response(NoteSerializer(note).data, status.HTTP_201_CREATED)


class UndoNote(Endpoint):
    @operation("undo_note", Role.EDITOR, request=None, responses=IncidentSerializer)
    def post(self, request: ApiRequest, id: int) -> Response:
        """Undo what a line of an incident's log records, such as a merge."""
        incident = undoing.undo(get_object_or_404(Note, pk=id), request.user)
        return Response(IncidentSerializer(incident).data)


class Merge(Endpoint):
    @operation("merge_incident", Role.EDITOR, request=MergeSerializer, responses=IncidentSerializer)
    def post(self, request: ApiRequest, id: int) -> Response:
        """Take in the posts and the log of another incident."""
        incident, named = current_incident(id), MergeSerializer.read(request.data)["other"]
        if not (other := Incident.objects.filter(pk=named).first()):
            raise ValidationError({"other": _("There is no such incident.")})
        merged = merging.merge(incident, request.user, other).incident
        return Response(IncidentSerializer(merged).data)


class SplitIncident(Endpoint):
    @operation(
        "split_incident", Role.EDITOR, request=SplitSerializer, responses={201: IncidentSerializer}
    )
    def post(self, request: ApiRequest, id: int) -> Response:
        """Make a new incident of some of its posts. An original takes its copies along."""
        incident, posts = current_incident(id), SplitSerializer.read(request.data)["posts"]
        new = merging.split(incident, request.user, posts)
        return Response(IncidentSerializer(new).data, status.HTTP_201_CREATED)
