# SPDX-License-Identifier: GPL-2.0-only
"""With arguments this is manage.py. Without, it saves three rows and prints them as JSON."""

import os
import sys

import devsnowflake
import django
import settings as recipe
from django.conf import settings
from django.core.management import call_command, execute_from_command_line
from django.utils.module_loading import import_string

settings.configure(
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "shop"],
    AUTH_USER_MODEL=recipe.AUTH_USER_MODEL,
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    USE_TZ=True,
)
if sys.argv[1:]:
    execute_from_command_line()
    sys.exit()
if os.getenv("LAPTOP"):
    devsnowflake.testing.install()

django.setup()
call_command("migrate", verbosity=0)
User, Order = map(django.apps.apps.get_model, ["shop.User", "shop.Order"])
OrderSerializer = import_string("shop.serializers.OrderSerializer")
render = import_string("rest_framework.renderers.JSONRenderer")().render

ann = User.objects.create_user("ann")
Order.objects.bulk_create([Order(user=ann)])
posted = OrderSerializer(data={"id": "1", "user": str(ann.id)})
posted.is_valid(raise_exception=True)
assert posted.save().user == ann
assert not OrderSerializer(data={"user": "ann"}).is_valid()
numbers = list(Order.objects.values_list("number", flat=True))
assert len(set(numbers) - {None}) == 2, numbers
for order in Order.objects.all():
    order.save()
assert list(Order.objects.values_list("number", flat=True)) == numbers

orders = OrderSerializer(Order.objects.order_by("id"), many=True).data
print(render([{"id": orders[0]["user"]}, *orders]).decode())
