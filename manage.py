#!/usr/bin/env python3
"""Django's commands on the hub's database: the same as `memory-hub manage`."""

import sys

from hub.cli import main

if __name__ == "__main__":
    sys.exit(main(["manage", *sys.argv[1:]]))
