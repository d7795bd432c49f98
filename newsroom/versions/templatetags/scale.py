from django import template

from newsroom.versions.scale import out_of_100

register = template.Library()
register.filter(out_of_100)
