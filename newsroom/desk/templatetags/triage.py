"""What `desk/triage.html` needs, so that no view that uses it has to pass it."""

from django import template

from newsroom.posts.choices import CATEGORIES, REASONS

register = template.Library()
register.simple_tag(lambda: REASONS, name="reasons")
register.simple_tag(lambda: CATEGORIES, name="categories")
