"""Makes a superuser in Looksee's own database, at the moment when the search first signs in as one.

A project's superuser is made at a prompt, so no file names it. Until that sign-in the data is as the project made it.
"""

import functools

NAMES = ("looksee-admin", "looksee-admin@example.com")


def make_superuser(password):
    from django.contrib.auth import get_user_model
    from django.db import transaction

    model = get_user_model()
    name, address = NAMES
    email_field = model.get_email_field_name()
    identity = {model.USERNAME_FIELD: address if model.USERNAME_FIELD == email_field else name}
    if model._default_manager.filter(**identity).exists():
        return
    wanted = {email_field: address, "is_active": True, "is_staff": True, "is_superuser": True, "is_admin": True}
    fields = {field.name for field in model._meta.concrete_fields}
    user = model(**{key: value for key, value in {**wanted, **identity}.items() if key in fields})
    user.set_password(password)
    with transaction.atomic():
        user.save()


def offer_superuser():
    from django.contrib import auth

    authenticate = auth.authenticate

    @functools.wraps(authenticate)
    def make_and_authenticate(request=None, **credentials):
        if credentials.get("password") and any(value in NAMES for value in credentials.values()):
            try:
                make_superuser(credentials["password"])
            except Exception:
                # A model that needs more than a name has no such user, and the app refuses the sign-in as usual.
                pass
        return authenticate(request, **credentials)

    auth.authenticate = make_and_authenticate
