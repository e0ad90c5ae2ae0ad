"""One options class for each command, which declares every option's type, default and range.

`Graph` and the CLI take their defaults from these classes, so this package imports only the
standard library.
"""
