from typing import Any

from django.contrib import admin

from newsroom.rules.models import Phrase, Query


@admin.register(Query)
class QueryAdmin(admin.ModelAdmin):
    list_display = ["name", "enabled", "source"]

    def get_deleted_objects(self, objs: Any, request: Any) -> Any:
        # Django would list every match of the query on the confirmation page.
        return [str(query) for query in objs], {}, set(), []


@admin.register(Phrase)
class PhraseAdmin(admin.ModelAdmin):
    list_display = ["text", "kind", "created_at"]
    list_filter = ["kind"]
    search_fields = ["text"]
