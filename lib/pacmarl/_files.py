"""Results on disk: a folder has one writer, and no file is ever found half written."""

import os
from pathlib import Path

import filelock


def claim(folder: Path, lock: str, refusal: str) -> filelock.AcquireReturnProxy:
    """Make the folder, and hold it in a `with`. The system frees it however the process ends."""
    if folder.is_file():
        raise FileExistsError(f"{folder} is a file; name a folder to keep the results in")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return filelock.FileLock(folder / lock).acquire(timeout=0)
    except filelock.Timeout:
        raise ValueError(refusal) from None


def write_whole(path: Path, content: bytes) -> None:
    """Replace `path` in one move. If that fails, it is left as it was, and the error names it."""
    draft = path.with_name(path.name + ".part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None
