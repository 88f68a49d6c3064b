import json
from collections.abc import Mapping
from typing import IO, Any

from django.utils.translation import gettext as _
from rest_framework.parsers import JSONParser

from hub.errors import Invalid
from hub.text.cleaning import clean_json


class CleanJSONParser(JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            # Given bytes, json.loads copes with a byte-order mark and with UTF-16.
            return clean_json(json.loads(stream.read()))
        except RecursionError:
            raise Invalid(_("The body is nested too deeply.")) from None
        except ValueError as error:
            raise Invalid(_("The body is not valid JSON: %(cause)s") % {"cause": error}) from None
