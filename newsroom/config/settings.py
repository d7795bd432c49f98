"""One settings file, fed by the environment. `docs/settings.md` lists the variables."""

from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import environ
from django.core.exceptions import ImproperlyConfigured

from classifier.signals.parsers import DEFAULT_PARSER, PARSERS
from newsroom.config.home import open_home, secret_key

env = environ.Env()

PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

HOME = open_home(env.str("HINOMI_HOME", ""))
DEMO = env.bool("HINOMI_DEMO", False)
LEASE_SECONDS = env.int("HINOMI_LEASE_SECONDS", 30)
BLUESKY_URL = env.str("HINOMI_BLUESKY_URL", "wss://jetstream2.us-west.bsky.network/subscribe")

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

DEBUG = env.bool("HINOMI_DEBUG", False)
SECRET_KEY = env.str("HINOMI_SECRET_KEY", "") or secret_key(HOME)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("HINOMI_ALLOWED_HOSTS", default=[])]

INSTALLED_APPS = [
    "newsroom.audit",
    "newsroom.accounts",
    "newsroom.posts",
    "newsroom.places",
    "newsroom.rules",
    "newsroom.versions",
    "newsroom.incidents",
    "newsroom.alerts",
    "newsroom.scoring",
    "newsroom.training",
    "newsroom.sources",
    "newsroom.desk",
    "newsroom.api",
    "newsroom.ops",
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
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "newsroom.accounts.preferences.LanguageMiddleware",
    "newsroom.audit.log.remember_request",
    "django_htmx.middleware.HtmxMiddleware",
    "newsroom.accounts.access.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "newsroom.config.urls"
WSGI_APPLICATION = "newsroom.config.wsgi.application"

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
                "newsroom.ops.context.installation",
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
    "default": env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "hinomi.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that turns to writing fails at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:login"
LOGIN_REDIRECT_URL = "desk:ranked"
# Browsers share cookies between ports, and a demo must not log anyone out of the real desk.
SESSION_COOKIE_NAME = "hinomi_demo_session" if DEMO else "hinomi_session"

# The REST API

# For each user in a minute.
API_RATES = {"requests": env.int("HINOMI_API_RATE", 6_000), "judging": 600, "exports": 60}
REST_FRAMEWORK = {
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "newsroom.api.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "newsroom.api.errors.answer_error",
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

if redis_url := env.str("REDIS_URL", ""):
    CELERY_BROKER_URL = redis_url
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "newsroom.config.transport:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(HOME / "queue"), "polling_interval": 0.1}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "scoring"
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
# Schedules that must outlive a restart belong in the database, so the scheduler keeps no file.
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    "training": {
        "task": "training.attend",
        "schedule": 10,
        "options": {"expires": 10, "queue": "training"},
    },
    "sweep": {"task": "scoring.judge_waiting", "schedule": 3, "options": {"expires": 3}},
    "incidents": {"task": "incidents.group_waiting", "schedule": 2, "options": {"expires": 10}},
    "rules": {"task": "rules.apply_changes", "schedule": 2, "options": {"expires": 10}},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain"},
        "nowhere": {"class": "logging.NullHandler"},
    },
    "root": {"handlers": ["stderr"], "level": env.str("HINOMI_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # They write out the addresses of alerts, which hold secrets.
        "apprise": {"handlers": ["nowhere"], "propagate": False},
        "urllib3": {"handlers": ["nowhere"], "propagate": False},
    },
}
