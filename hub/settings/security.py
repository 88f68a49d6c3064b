"""The secret key, the hub's addresses, TLS and cookies."""

import os
from ipaddress import ip_network
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from hub.settings import reading

SECRET_KEY = os.environ.get("HUB_SECRET_KEY", "")
DEBUG = False

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
HUB_PUBLIC_URL = reading.address("HUB_PUBLIC_URL").rstrip("/")
ALLOWED_HOSTS = [*LOOPBACK_NAMES, *reading.words("HUB_ALLOWED_HOSTS")]
if HUB_PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(HUB_PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [HUB_PUBLIC_URL]

try:
    HUB_TRUSTED_PROXIES = [
        ip_network(network, strict=False)
        for network in ("127.0.0.0/8", "::1", *reading.words("HUB_TRUSTED_PROXIES"))
    ]
except ValueError as error:
    raise ImproperlyConfigured(
        f"HUB_TRUSTED_PROXIES takes IP addresses and networks, such as 10.0.0.0/24: {error}."
    ) from None
# No header can set this name, only hub.web.forwarding.
SECURE_PROXY_SSL_HEADER = ("HUB_SCHEME", "https")
SECURE_SSL_REDIRECT = HUB_PUBLIC_URL.startswith("https://")
SECURE_SSL_HOST = urlsplit(HUB_PUBLIC_URL).netloc
SECURE_REDIRECT_EXEMPT = ["^health$"]  # the other probes, and /metrics, come before Django
if SECURE_SSL_REDIRECT:
    # Django's check wants `preload`. Browsers' lists, which are slow to leave, heed it only with a
    # year or more, so that is the operator's choice.
    SECURE_HSTS_SECONDS = int(reading.number("HUB_HSTS_SECONDS", 180 * 24 * 3600, 0))
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT
SESSION_ENGINE = "hub.web.session_store"
# Cookies are shared between ports, and developers run other Django sites on localhost.
SESSION_COOKIE_NAME = "hub_session"
CSRF_COOKIE_NAME = "hub_csrf"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

CSRF_FAILURE_VIEW = "hub.web.views.errors.csrf_failure"
# Guardian only stores grants. Its backend and shortcuts let superusers through, so
# assets.access reads the grant tables itself.
ANONYMOUS_USER_NAME = None
SILENCED_SYSTEM_CHECKS = [
    "guardian.W001",
    "fields.E120",  # Postgres needs no max_length, which a check without a database cannot know
]
