import os
import sys

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "newsroom.config.settings")

# A thread releases the GIL at every row that it reads from SQLite. While another renders a page,
# it would wait Python's default 5 ms each time to get it back.
sys.setswitchinterval(0.0003)

# From those proxies alone, X-Forwarded-For and X-Forwarded-Proto replace the address and scheme.
application = wrap_wsgi_with_proxy_headers(get_wsgi_application(), settings.PROXIES)
