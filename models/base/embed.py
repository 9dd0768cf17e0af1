#!/usr/bin/env python3
"""Write text files as a C array of embedded_file (embedded.h).

Usage: embed.py SYMBOL BASE_FOLDER OUTPUT.c FILE...
"""

import os
import sys
from pathlib import Path


def main(symbol: str, base: str, output: str, *paths: str) -> None:
    lines = ['#include "models/base/embedded.h"']
    entries = []
    for index, path in enumerate(paths):
        # Numbers, since C compilers need only accept string literals of 4095 characters.
        numbers = ",".join(map(str, Path(path).read_bytes() + b"\0"))
        lines.append(f"static const unsigned char text{index}[] = {{{numbers}}};")
        entries.append(f'{{"{os.path.relpath(path, base)}", (const char *)text{index}}},')
    lines += [f"const embedded_file {symbol}[] = {{", *entries, "{0}};", ""]
    Path(output).write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
