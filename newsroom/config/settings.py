"""One settings file, fed by the environment. `docs/settings.md` lists the variables."""

import os
from datetime import timedelta
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.core.exceptions import ImproperlyConfigured

from classifier.signals.parsers import DEFAULT_PARSER, PARSERS
from newsroom.config.environment import Environment, public_origin, trusted_networks
from newsroom.config.home import SECRET_KEY_NAME, open_home, secret_key

env = Environment()
VARIABLES = env.names

PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

HOME = open_home(env.str("HINOMI_HOME", ""))
DEMO = env.switch("HINOMI_DEMO")
LEASE_SECONDS = env.whole_number("HINOMI_LEASE_SECONDS", 30, least=1, most=86_400)
REDIS_URL = env.redis("REDIS_URL")
METRICS_TOKEN = env.token("HINOMI_METRICS_TOKEN")
# 0 lifts either limit.
RETENTION_DAYS = env.whole_number("HINOMI_RETENTION_DAYS", 7, most=36_500)
RETENTION_POSTS = env.whole_number("HINOMI_RETENTION_POSTS", 5_000_000)
RETENTION_SAMPLE = env.whole_number("HINOMI_RETENTION_SAMPLE", 50_000, most=1_000_000)
BLUESKY_URL = env.str("HINOMI_BLUESKY_URL", "wss://jetstream.us-west.bsky.network/subscribe")
BLUESKY_API_URL = env.str("HINOMI_BLUESKY_API_URL", "https://public.api.bsky.app").rstrip("/")
JMA_URL = env.str("HINOMI_JMA_URL", "https://www.data.jma.go.jp/developer/xml/feed").rstrip("/")

MAP_TILES = env.str("HINOMI_MAP_TILES", "https://cyberjapandata.gsi.go.jp/xyz/pale/{z}/{x}/{y}.png")
MAP_CREDIT = env.str("HINOMI_MAP_CREDIT", "地理院タイル")
MAP_CREDIT_URL = env.str("HINOMI_MAP_CREDIT_URL", "https://maps.gsi.go.jp/development/ichiran.html")

HINOMI_PARSER = env.str("HINOMI_PARSER", DEFAULT_PARSER)
PLACE_FILE_URLS = env.list(
    "HINOMI_PLACE_FILE_URLS",
    default=[
        "https://code4fukui.github.io/localgovjp/localgovjp-utf8.csv",
        "https://www.info-proto.com/static/ksj-station-N02.csv",
    ],
)
if HINOMI_PARSER not in PARSERS:
    raise ImproperlyConfigured(f"HINOMI_PARSER must be {' or '.join(PARSERS)}.")
if HINOMI_PARSER == "cabocha" and not find_spec("CaboCha"):
    raise ImproperlyConfigured("HINOMI_PARSER=cabocha needs native CaboCha and the cabocha extra.")

DEBUG = env.switch("HINOMI_DEBUG")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("HINOMI_ALLOWED_HOSTS", default=[])]

PUBLIC_URL = env.str("HINOMI_URL", "")
if PUBLIC_URL:
    PUBLIC_URL, _host = public_origin(PUBLIC_URL)
    ALLOWED_HOSTS.append(_host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
PROXIES = trusted_networks(env.list("HINOMI_PROXIES", default=[]), PUBLIC_URL)
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://")
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]  # asked of each web server directly
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and its preloading, would bind hosts that are not the desk's.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "newsroom.jobs",
    "newsroom.web",
    "newsroom.audit",
    "newsroom.accounts",
    "newsroom.posts",
    "newsroom.places",
    "newsroom.rules",
    "newsroom.versions",
    "newsroom.incidents",
    "newsroom.alerts",
    "newsroom.official",
    "newsroom.scoring",
    "newsroom.sources",
    "newsroom.training",
    "newsroom.desk",
    "newsroom.exports",
    "newsroom.api",
    "newsroom.ops",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "axes",
    "django_htmx",
    "rest_framework",
    "drf_spectacular_sidecar",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "newsroom.accounts.access.RequestCheckMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "newsroom.accounts.preferences.LanguageMiddleware",
    "newsroom.audit.log.current_request_middleware",
    "django_htmx.middleware.HtmxMiddleware",
    "newsroom.accounts.access.LoginRequiredMiddleware",
    "newsroom.accounts.sessions.LoginCheckMiddleware",
    "newsroom.accounts.access.DownloadMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "axes.middleware.AxesMiddleware",
    "newsroom.web.repeats.RepeatMiddleware",
]

ROOT_URLCONF = "newsroom.config.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "newsroom.web.context_processors.installation",
                "newsroom.accounts.sessions.held_back",
            ],
        },
    },
]

STATIC_URL = "/static/"
# Only Leaflet itself is taken from django-leaflet, whose app would look for GDAL.
STATICFILES_DIRS = [ASSETS / "static", distribution("django-leaflet").locate_file("leaflet/static")]
WHITENOISE_USE_FINDERS = True  # so that nothing has to be collected before the first start

# Database

DATABASES = {
    "default": env.database("DATABASE_URL")
    or {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "hinomi.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if _ON_SQLITE := DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    DATABASES["default"]["ENGINE"] = "newsroom.db.sqlite"
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that turns to writing fails at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        # The cache is a connection's, and the limit a process's: the web server has sixteen.
        # By default every batch of posts would be followed by a checkpoint.
        # Without secure_delete, erased posts and replaced secrets can stay in the file.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000; "
        "PRAGMA soft_heap_limit=100000000; PRAGMA secure_delete=ON; "
        "PRAGMA wal_autocheckpoint=4000",
    }
else:
    # Without these, a server that vanishes from the network holds each process for hours.
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 10,
        "keepalives_idle": 30,
        "keepalives_interval": 10,
        "keepalives_count": 3,
        "tcp_user_timeout": 60_000,  # milliseconds
    } | DATABASES["default"].get("OPTIONS", {})
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# It signs logins, and encrypts stored secrets.
SECRET_KEY = env.str("HINOMI_SECRET_KEY", "")
SECRET_KEY_FILE = None if SECRET_KEY else HOME / SECRET_KEY_NAME
if SECRET_KEY_FILE:
    if not _ON_SQLITE:
        raise ImproperlyConfigured(
            "A desk on PostgreSQL needs HINOMI_SECRET_KEY, which encrypts its tokens and alert "
            "addresses. Make one with `openssl rand -hex 32`, set the same value on every host, "
            "and keep a copy apart from your backups. Nothing has been changed."
        )
    SECRET_KEY = secret_key(HOME)

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:login"
LOGIN_REDIRECT_URL = "home"
# Browsers share cookies between ports, and a demo must not log anyone out of the real desk.
SESSION_COOKIE_NAME = "hinomi_demo_session" if DEMO else "hinomi_session"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "newsroom.accounts.sessions.Backend",
]
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_FORM_FIELD = "username"
AXES_CLIENT_IP_CALLABLE = "newsroom.accounts.lockout.client_network"
AXES_FAILURE_LIMIT = "newsroom.accounts.lockout.failure_limit"
AXES_LOCKOUT_CALLABLE = "newsroom.accounts.lockout.locked_response"
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False

ACCOUNT_ADAPTER = "newsroom.accounts.lockout.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
MFA_ADAPTER = "newsroom.accounts.second_factor.SecondFactorAdapter"
MFA_TOTP_ISSUER = "Hinomi"
MFA_TOTP_TOLERANCE = 1  # the code before and the code after count too
SOCIALACCOUNT_ADAPTER = "newsroom.accounts.single_sign_on.ProviderAdapter"
SOCIALACCOUNT_REAUTHENTICATION_REQUIRED = True
SOCIALACCOUNT_LOGIN_ON_GET = True  # the content security policy lets no form lead to another site
OIDC_PROVIDER = env.openid_provider("HINOMI_OIDC")
OIDC_GROUPS_CLAIM = env.str("HINOMI_OIDC_GROUPS_CLAIM", "") or "groups"
OIDC_GROUPS = {role: env.items(f"HINOMI_OIDC_{role}S") for role in ("EDITOR", "TEAM_LEAD", "ADMIN")}
if OIDC_PROVIDER and not any(OIDC_GROUPS.values()):
    raise ImproperlyConfigured(
        "Name the provider's groups that may log in, in HINOMI_OIDC_EDITORS, "
        "HINOMI_OIDC_TEAM_LEADS or HINOMI_OIDC_ADMINS."
    )
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [OIDC_PROVIDER] if OIDC_PROVIDER else []}}

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **dict.fromkeys(["default-src", "base-uri", "frame-ancestors"], ("'none'",)),
        **dict.fromkeys(["script-src", "style-src", "connect-src", "form-action"], ("'self'",)),
        # Posts' footage may be on any host. The API reference has its icons as data.
        "img-src": ["'self'", "http:", "https:", "data:"],
        "media-src": ["'self'", "http:", "https:"],
    }
}

# The REST API

# For each user in a minute.
API_RATES = {
    "requests": env.whole_number("HINOMI_API_RATE", 6_000, least=1),
    "judging": 600,
    "exports": 60,
}
CACHES = {  # only counts of requests, and of second-factor codes
    "default": {
        "BACKEND": "newsroom.db.cache.SharedCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": {"socket_timeout": 1, "socket_connect_timeout": 1},
    }
    if REDIS_URL
    else {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
}
REST_FRAMEWORK = {
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "newsroom.api.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "newsroom.api.errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Hinomi",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": [],  # choices stay in place, instead of becoming named components
    "SORT_OPERATIONS": False,
}

# Language and time

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ja", "日本語")]
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = env.str("HINOMI_TIME_ZONE", "Asia/Tokyo")
try:
    ZoneInfo(TIME_ZONE)
except (ZoneInfoNotFoundError, ValueError, OSError):
    raise ImproperlyConfigured(
        f"HINOMI_TIME_ZONE is {TIME_ZONE!r}, which is not a zone name such as Asia/Tokyo."
    ) from None

# Celery

if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    # A nudge gives up at once, since a request may be waiting. Workers try for ever.
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object] = {
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "socket_keepalive": True,
        # An acknowledgement that fails while Redis is away would keep the worker's one slot for
        # ever. A nudge needs none, since the next one says the same.
        "ack_emulation": False,
    }
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "newsroom.jobs.transport:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(HOME / "queue"), "polling_interval": 0.1}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "scoring"
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

LOG_LEVEL = env.one_of(
    "HINOMI_LOG_LEVEL", ("debug", "info", "warning", "error", "critical"), "warning"
)
LOG_FORMAT = env.one_of("HINOMI_LOG_FORMAT", ("text", "json"), "text" if os.isatty(2) else "json")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "newsroom.config.logs.TextFormatter"},
        "json": {"()": "newsroom.config.logs.JsonFormatter"},
    },
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT},
        "nowhere": {"class": "logging.NullHandler"},
    },
    "root": {"handlers": ["stderr"], "level": LOG_LEVEL.upper()},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # They write out the addresses of alerts, which hold secrets.
        "apprise": {"handlers": ["nowhere"], "propagate": False},
        "urllib3": {"handlers": ["nowhere"], "propagate": False},
    },
}
