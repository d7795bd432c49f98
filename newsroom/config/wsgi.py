import os
import sys

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "newsroom.config.settings")

# A thread gives way at every row that it reads from SQLite. Beside one that is rendering a page,
# it would then wait Python's usual 5 ms each time.
sys.setswitchinterval(0.0003)

# From those proxies alone, X-Forwarded-For and X-Forwarded-Proto replace the address and scheme.
application = wrap_wsgi_with_proxy_headers(get_wsgi_application(), settings.PROXIES)
