import base64
import secrets
from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

from hub.text.secrets import mask

if TYPE_CHECKING:
    _Char = models.CharField[str, str]
    _Text = models.TextField[str, str]
else:
    _Char, _Text = models.CharField, models.TextField


class IdField(_Char):
    """An opaque primary key such as `mem_k3v7…`: a prefix and 80 random bits."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        super().__init__(primary_key=True, editable=False, db_collation="C", default=self.new_id)

    def new_id(self) -> str:
        return f"{self.prefix}_{base64.b32encode(secrets.token_bytes(10)).decode().lower()}"

    def deconstruct(self) -> tuple[str, str, list[Any], dict[str, Any]]:
        name, path, _args, _kwargs = super().deconstruct()
        return name, path, [self.prefix], {}

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        # Spelt "varchar", every key and foreign key would get a second index, for LIKE.
        return "character varying"


class MaskedText(_Text):
    """Free text whose secrets are masked on its way into the database, whoever saves it."""

    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        value = mask(getattr(model_instance, self.attname))
        setattr(model_instance, self.attname, value)
        return value
