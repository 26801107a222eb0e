class Failure(Exception):
    """The benchmark cannot give a true figure. The message says why."""
