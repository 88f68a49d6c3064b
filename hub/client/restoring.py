import argparse


def run(args: argparse.Namespace) -> int:
    raise NotImplementedError


def is_export(path: str) -> bool:
    return False
