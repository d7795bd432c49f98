"""Taking over a page's requests."""

from tests.running_desk import eventually


def intercept(page, pattern, handler, **options):
    """Unlike `page.route`, returns only once the page's next request cannot slip past."""
    page.route(pattern, handler, **options)
    page.route("**/healthz", lambda route: route.fulfill(status=204))
    status = "fetch('/healthz').then((response) => response.status)"
    eventually(lambda: page.evaluate(status) == 204, "requests to be intercepted")
    page.unroute("**/healthz")
