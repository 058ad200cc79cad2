"""What is at a path, by its `lstat`, alike on every system."""

import os
import stat

_JUNCTION = 0xA0000003  # the tag of a Windows link to a folder, which `stat` calls a folder


def is_file(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode)


def is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def is_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and not is_link(status)
