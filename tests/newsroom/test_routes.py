"""Every route, with each method, as nobody and as each role. A new route needs a line here."""

import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve
from django.utils.regex_helper import normalize

from newsroom.api.tokens import issue_token

NOBODY, EDITOR, TEAM_LEAD, ADMIN = range(4)

# The lowest role that is let in. * is a value in the address, and {a,b} is either.
RULES = {
    NOBODY: """
        {login,logout,language}/ {setup,demo}/*/ healthz metrics api/
        login/*/{,callback/} invitation/*/*/ second-factor/authenticate/
    """,
    EDITOR: """
        / {password,preferences,search,judge,cards,presence,events,banner,status,teach}/
        settings/ posts/{,*/}
        password/confirm/ second-factor/{,reauthenticate/,activate/,deactivate/,codes/,codes/new/}
        {verdicts,corrections}/{,undo/}
        board/{,start/,add/,feed/} board/*/{edit/,move/,remove/}
        incidents/posts/*/{,contact/,follow/}
        incidents/*/offers/*/
        incidents/{,map/,pins/,handover/,routine/,triage/,triage/undo/}
        incidents/*/{evidence,log,posts,point,brief,look}/
        incidents/disasters/*/{,towns/,rescues/,posts/,pins/}
        incidents/*/{,summary/,status/,assign/,rename/,note/,pin/,unpin/,merge/,split/}
        incidents/{*/keep-apart,notes/*/undo}/ export/municipalities.*
        api/v1/{disasters/,disasters/*/,notes/*/undo/,exports/municipalities.*}
        official/{,*/}
        alerts/{,feed/,*/,*/retry/,*/acknowledge/,send/*/} sources/{,*/lift/,*/restore/}
        files/ files/*/{,choose/,stop/,report/} export/{posts,incidents}.* tokens/{,*/revoke/}
        api/v1/{,docs/,schema/,me/,judge/,models/active/} api/v1/posts/{,ranked/,*/}
        api/v1/{verdicts,corrections}/{,*/undo/} api/v1/exports/{posts,incidents}.*
        api/v1/incidents/ api/v1/incidents/*/{,posts/,notes/,merge/,split/}
    """,
    TEAM_LEAD: """
        files/*/undo/ disagreements/{,count/} dashboard/ incidents/region/ export/verdicts.*
        rules/queries/{,new/,new/preview/,*/,*/preview/,*/remove/}
        rules/phrases/{,*/,remove/,export.*,add/,preview/,dialog/}
        rules/suggestions/{,accept/,decline/,declined/,declined/*/allow/}
        rules/accounts/{,new/,*/,*/remove/,export.*,dialog/*/} posts/*/erase/
        rules/mutes/{,dialog/*/,*/remove/}
        rules/history/{,*/revert/} alerts/rules/{,new/,preview/,*/,*/remove/}
        sources/{bluesky,jma}/ sources/feeds/{add/*/,*/,*/remove/}
        sources/*/{rules,start,pause,test}/
        api/v1/{queries,phrases}/{,*/} api/v1/changes/{,*/revert/} api/v1/exports/verdicts.*
    """,
    ADMIN: """
        status/clear/ places/{,fetch/,upload/,*/remove/}
        alerts/addresses/{,add/*/,*/,*/test/,*/remove/}
        sources/{add/*/,*/,*/remove/} api/v1/models/{,*/promote/,*/roll-back/}
        admin/{,*,*/,login/,logout/,password_change/,password_change/done/}
        admin/{autocomplete/,jsi18n/,r/*/*/}
        admin/{accounts/user,audit/entry,versions/version,training/schedule}/{,add/,*/}
        admin/{accounts/user,audit/entry,versions/version,training/schedule}/*/{history,delete,change}/
        admin/accounts/user/*/{password,second-factor}/
        admin/accounts/loginpolicy/{,add/,*/,*/history/,*/delete/,*/change/}
        admin/versions/version/*/{promote,roll-back}/
        admin/training/threshold/ admin/training/run/{,start/,*/,*/cancel/}
    """,
}
EXCEPTIONS = {("delete", "api/v1/posts/*/"): TEAM_LEAD, ("get", "api/v1/verdicts/"): TEAM_LEAD}
FORBIDDEN = re.compile(  # to admins too
    r"\w+ admin/(audit/entry|versions/version|training/schedule|accounts/loginpolicy)/"
    r"(add|\*/delete)/"
    r"|post admin/(audit/entry|versions/version)/\*/change/|\w+ admin/autocomplete/"
)
# Other values are ids that do not exist, so permissions must be checked before any lookup.
URL_VALUES = {"format": "csv", "extension": "csv", "app_label": "accounts", "kind": "unknown"}


def expanded(rule):
    if not (braces := re.search(r"\{(.*?)\}", rule)):
        return [rule.removeprefix("/")]
    before, after = rule[: braces.start()], rule[braces.end() :]
    return [name for one in braces[1].split(",") for name in expanded(before + one + after)]


def routes(patterns, prefix=""):
    """Each route's name in `RULES`, and an address that reaches it."""
    for pattern in patterns:
        regex = prefix + pattern.pattern.regex.pattern.removeprefix("^")
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, regex)
        else:
            [(layout, names)] = normalize(regex)
            values = {name: URL_VALUES.get(name, 999_999) for name in names}
            yield layout % dict.fromkeys(names, "*"), "/" + layout % values


LOWEST_ROLE = {
    name: role for role, rules in RULES.items() for rule in rules.split() for name in expanded(rule)
}
ROUTES = dict(routes(get_resolver().url_patterns))


def methods(address):
    view = getattr(resolve(address).func, "cls", None)
    if not view:
        return ["get", "post"]
    return [name for name in ("get", "post", "put", "patch", "delete") if hasattr(view, name)]


def is_refused(client, method, address):
    """None if the route has no such method."""
    with transaction.atomic():
        response = getattr(client, method)(address)
        transaction.set_rollback(True)  # logging out is a route too
    assert "'none'" in response["Content-Security-Policy"]
    if response.status_code == 405:
        return None
    if response.status_code == 302:
        if (address, response.url) == ("/admin/logout/", "/admin/"):  # how it refuses non-admins
            return True
        return bool(re.match(r"(/admin)?/login/\?next=", response.url))
    return response.status_code in (401, 403)


@pytest.fixture(autouse=True)
def no_downloads(settings):
    settings.PLACE_FILE_URLS = []  # fetching the place files is a route too


def test_every_route_has_a_rule_and_every_rule_a_route():
    assert sorted(ROUTES) == sorted(LOWEST_ROLE)


@pytest.mark.parametrize("who", ["nobody", "deactivated", "editor", "team_lead", "admin"])
def test_each_role_gets_in_where_the_rules_say(request, who, client_for, tiny_starter):
    role, cookies, headers = NOBODY, {}, {}
    if who != "nobody":
        user = request.getfixturevalue("admin" if who == "deactivated" else who)
        cookies = client_for(user).cookies
        headers = {"Authorization": f"Token {issue_token(user, 'walker')}"}
        if who == "deactivated":
            type(user).objects.update(is_active=False)
        else:
            role = user.role
    client, wrong = Client(headers=headers), []
    for name, address in ROUTES.items():
        for method in methods(address):
            client.cookies.load(cookies)
            allowed = role >= EXCEPTIONS.get((method, name), LOWEST_ROLE[name])
            allowed &= not FORBIDDEN.match(f"{method} {name}")
            if is_refused(client, method, address) == allowed:
                wrong.append(f"{method} {address} is {'refused' if allowed else 'allowed'}")
    assert not wrong, "\n".join(wrong)


def test_no_page_takes_a_post_from_another_site(admin):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin)
    pages = [address for address in ROUTES.values() if not address.startswith("/api/")]
    assert [page for page in pages if "was not accepted" not in client.post(page).text] == []
