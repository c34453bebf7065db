"""The errors that kgctl raises. Each message is one line, written for the user."""


class KgctlError(Exception):
    """The base of every error that kgctl raises on purpose."""


class InputError(KgctlError):
    """A file, a record or an argument is wrong."""


class DatabaseError(KgctlError):
    """The server cannot be fetched, started or reached, or it refused a query."""
