import hashlib

from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.cards import cards_for
from newsroom.desk.forms import PERIODS, SelectionForm
from newsroom.desk.ranking import Show, ranked_page
from newsroom.posts.models import Post
from newsroom.scoring.models import live_workers

COUNTED_UP_TO = 100_000


@role_required(Role.EDITOR)
@require_safe
@never_cache
@vary_on_headers("HX-Request")
def ranked(request: DeskRequest) -> HttpResponse:
    """The page, or for htmx its list: 204 if the browser already shows that very list."""
    selection = SelectionForm(request.GET).selection()
    posts, has_next = ranked_page(selection)
    context = {
        "selection": selection,
        "cards": cards_for(posts, request.user),
        "has_next": has_next,
        "has_posts": bool(posts) or Post.objects.exists(),
        "waiting": Post.objects.filter(lane__isnull=False)[:COUNTED_UP_TO].count(),
        "has_worker": live_workers() > 0,
    }
    cards = render_to_string("desk/cards.html", context, request)
    digest = hashlib.blake2b(cards.encode(), digest_size=8).hexdigest()
    context |= {"cards_html": cards, "digest": digest}
    if not request.htmx:
        return render(request, "desk/ranked.html", context | {"tabs": Show, "periods": PERIODS})
    if request.headers.get("List-Digest") == digest:
        return HttpResponse(status=204)
    return render(request, "desk/list.html", context)
