"""Runs a project's manage.py with Looksee's database and address in place of those that its settings name.

    python looksee_manage.py manage.py ARGUMENTS

Settings are code, and need read no variable, so they are changed once Django has read them.
"""

import os
import runpy
import sys
from urllib.parse import unquote, urlsplit

import django.conf
from looksee_admin import offer_superuser

# By an address's scheme: the engine to use, and the words by which the project's own one is known to fit.
ENGINES = {
    "file": ("sqlite3", ("sqlite", "spatialite")),
    "postgres": ("postgresql", ("postg",)),
    "postgresql": ("postgresql", ("postg",)),
    "mysql": ("mysql", ("mysql",)),
}
PLAIN_STORAGE = "django.contrib.staticfiles.storage.StaticFilesStorage"


def own_database(url, alias, given):
    address = urlsplit(url)
    usual, fitting = ENGINES[address.scheme]
    engine = given.get("ENGINE", "")
    if not any(word in engine for word in fitting):
        engine = "django.db.backends." + usual
    kept = {"ENGINE": engine, "ATOMIC_REQUESTS": given.get("ATOMIC_REQUESTS", False)}
    if address.scheme == "file":
        return dict(kept, NAME=url[len("file:") :] + ("" if alias == "default" else "." + alias))
    return dict(
        kept,
        NAME=unquote(address.path[1:]),
        USER=unquote(address.username or ""),
        PASSWORD=unquote(address.password or ""),
        HOST=address.hostname,
        PORT=address.port,
    )


def adjust(settings):
    settings.ALLOWED_HOSTS = [*(settings.ALLOWED_HOSTS or []), "localhost", ".localhost", "127.0.0.1", "[::1]"]
    # The development server speaks no TLS.
    settings.SECURE_SSL_REDIRECT = False
    # A manifest is made by `collectstatic`, which writes wherever the settings say.
    if "Manifest" in getattr(settings, "STATICFILES_STORAGE", ""):
        settings.STATICFILES_STORAGE = PLAIN_STORAGE
    if "Manifest" in getattr(settings, "STORAGES", {}).get("staticfiles", {}).get("BACKEND", ""):
        settings.STORAGES = dict(settings.STORAGES, staticfiles={"BACKEND": PLAIN_STORAGE})
    if os.environ.get("LOOKSEE_MAIL_PORT"):
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", int(os.environ["LOOKSEE_MAIL_PORT"])
        settings.EMAIL_USE_TLS = settings.EMAIL_USE_SSL = False
    url = os.environ.get("LOOKSEE_DJANGO_DATABASE", "")
    if urlsplit(url).scheme in ENGINES:
        given = {"default": {}, **settings.DATABASES}
        settings.DATABASES = {alias: own_database(url, alias, each) for alias, each in given.items()}


def main():
    read = django.conf.Settings.__init__

    def read_and_adjust(self, *arguments, **named):
        read(self, *arguments, **named)
        adjust(self)

    django.conf.Settings.__init__ = read_and_adjust
    if "runserver" in sys.argv and urlsplit(os.environ.get("LOOKSEE_DJANGO_DATABASE", "")).scheme in ENGINES:
        offer_superuser()
    del sys.argv[0]
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    runpy.run_path(os.path.abspath(sys.argv[0]), run_name="__main__")


main()
