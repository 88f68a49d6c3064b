def queue_due_sources() -> None:
    pass
