#!/usr/bin/env python3
"""Prints each user's mean wait, through libqwhatif and ctypes.

Usage: wait_by_user.py SITE TRACE [OPTION...]    such as: campus trace.swf --policy easy
"""

import sys
from collections import defaultdict
from ctypes import CDLL, POINTER, byref, c_char_p, c_int64, c_size_t, c_void_p
from statistics import mean
from typing import Any

qw = CDLL("libqwhatif.so.0")
for name, returns, takes in [
    ("qw_site_load", c_void_p, [c_char_p, c_void_p]),
    ("qw_workload_load", c_void_p, [c_char_p, c_void_p]),
    ("qw_run", c_void_p, [c_void_p, c_void_p, POINTER(c_char_p), c_void_p]),
    ("qw_result_column", POINTER(c_int64), [c_void_p, c_char_p, c_void_p, c_void_p]),
    ("qw_result_text_column", POINTER(c_char_p), [c_void_p, c_char_p, c_void_p, c_void_p]),
    ("qw_error_message", c_char_p, [c_void_p]),
    ("qw_error_free", None, [c_void_p]),
    ("qw_result_free", None, [c_void_p]),
    ("qw_workload_free", None, [c_void_p]),
    ("qw_site_free", None, [c_void_p]),
]:
    getattr(qw, name).restype = returns
    getattr(qw, name).argtypes = takes


def call(function: Any, *arguments: Any) -> Any:
    """Call a function whose last parameter is for an error, and exit on one."""
    error = c_void_p()
    value = function(*arguments, byref(error))
    if not value:
        message = qw.qw_error_message(error).decode(errors="replace")
        qw.qw_error_free(error)
        sys.exit(message)
    return value


def column(function: Any, run: int, name: bytes) -> Any:
    length = c_size_t()
    return call(function, run, name, byref(length))[: length.value]


def main(site_name: str, trace: str, *options: str) -> None:
    site = call(qw.qw_site_load, site_name.encode())
    jobs = call(qw.qw_workload_load, trace.encode())
    words = (c_char_p * (len(options) + 1))(*(word.encode() for word in options))
    run = call(qw.qw_run, site, jobs, words)

    waits = defaultdict(list)
    for user, submit, start in zip(
        column(qw.qw_result_text_column, run, b"jobs/user"),
        column(qw.qw_result_column, run, b"jobs/submit"),
        column(qw.qw_result_column, run, b"jobs/start"),
    ):
        if start >= 0:
            waits[user.decode()].append(start - submit)
    for user, seconds in sorted(waits.items()):
        print(f"{user} {mean(seconds):.1f}")

    qw.qw_result_free(run)
    qw.qw_workload_free(jobs)
    qw.qw_site_free(site)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
