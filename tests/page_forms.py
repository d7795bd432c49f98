"""What a browser would send from a form, for tests that use Django's client."""

from html.parser import HTMLParser


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.select, self.textarea = [], None, None

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        name = None if "disabled" in attrs else attrs.get("name")
        if tag == "form":
            self.forms.append({})
        elif not self.forms:
            return
        elif tag == "textarea":
            self.textarea = name
            self.forms[-1][name] = [""]
        elif tag == "select":
            self.select = name
        elif tag == "option" and "selected" in attrs:
            self.forms[-1].setdefault(self.select, []).append(attrs["value"])
        elif tag == "input" and attrs.get("type") in ("checkbox", "radio"):
            if "checked" in attrs:
                self.forms[-1].setdefault(name, []).append(attrs.get("value", "on"))
        elif tag == "input" and attrs.get("type") not in ("submit", "file"):
            self.forms[-1].setdefault(name, []).append(attrs.get("value", ""))

    def handle_data(self, data):
        if self.textarea:
            self.forms[-1][self.textarea] = [data.removeprefix("\n")]

    def handle_endtag(self, tag):
        self.textarea = None


def values_in(html, having="opened_with"):
    """The values of the first form that has the field `having`."""
    parser = _Forms()
    parser.feed(html)
    form = next(form for form in parser.forms if having in form)
    return {name: values for name, values in form.items() if name}


def form_values(client, address, having="opened_with"):
    return values_in(client.get(address).text, having)
