import argparse

import pytest

from hub.client import commands
from hub.local import cli


def real_parser():
    """Caught as it is about to parse. `import` makes it load every option."""

    class Caught(Exception):
        pass

    def catch(parser, _arguments):
        raise Caught(parser)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Caught) as caught:
        patch.setattr(commands, "_parse", catch)
        cli.main(["import"])
    return caught.value.args[0]


def leaves(parser, path=()):
    """Each command's parser, by its words."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            return {
                words: leaf
                for name, inner in action.choices.items()
                for words, leaf in leaves(inner, (*path, name)).items()
            }
    return {path: parser}
