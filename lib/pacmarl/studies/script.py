"""A user's study file, run as Python runs a script, in whichever process it is sent to."""

import importlib
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from pathlib import Path
from types import ModuleType
from typing import Any

from pacmarl.studies.sources import Files, sources_of
from pacmarl.studies.study import Study

_LOCK = threading.RLock()  # a Dask worker may do several runs at once


def load_script(path: Path) -> Study:
    """The file's `STUDY`, with a `run` that carries the source to any worker."""
    if not path.is_file():
        raise FileNotFoundError(f"there is no study file {path.absolute()}")
    importlib.invalidate_caches()
    run = _Run(path.absolute(), sources_of(path.resolve()))
    run.script = _Script(run.path, run.files, share=True)
    return replace(run.script.study, run=run)


def refused_exit(exit: SystemExit) -> ValueError:
    """Left alone, it would end the command with no results, and perhaps with a status of 0."""
    return ValueError(f"the study called sys.exit({exit.code!r}); a run must return its rows")


class _Run:
    """Only the source is pickled, and a worker loads it when its first run begins."""

    def __init__(self, path: Path, files: Files) -> None:
        self.path, self.files = path, files
        self.script: _Script | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Run, (self.path, self.files)

    def __call__(self, /, *arguments: Any, **settings: Any) -> Any:
        with _LOCK:
            script = self.script = self.script or _Script(self.path, self.files, share=False)
        for name in settings.keys() & script.study.grid.keys():
            # A member of an enum arrives as a copy, which `is` would not recognise.
            members = {value: value for value in script.study.grid[name] if isinstance(value, Enum)}
            settings[name] = members.get(settings[name], settings[name])
        with script.running():
            return script.study.run(*arguments, **settings)


class _Script:
    """The file's own modules win over all others, but only while its code is running.

    With `share`, a module that the calling program has already imported from there stays in use.
    """

    def __init__(self, path: Path, files: Files, share: bool) -> None:
        folder, first = path.resolve().parent, next(iter(files))
        if not all(_holds(folder / name, text) for name, text in files.items()):
            self.copy = tempfile.TemporaryDirectory()
            folder, path = Path(self.copy.name), Path(self.copy.name, first)
            for name, text in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(text)
        self.places = {str(folder / name): name for name in files} | {str(path): path.name}
        self.folders, self.users = [str(folder)], 0
        helpers = {Path(name).parts[0].removesuffix(".py") for name in files if name != first}
        self.names = {name for name in helpers if not (share and self._is_own(name))}

        # Under the file's own name, its functions can be found by the processes that it starts.
        name = Path(first).stem
        is_free = "." not in name and (name not in sys.modules or self._is_own(name))
        module = ModuleType(name if is_free else "__study__")
        module.__file__, self.aside = str(path), {module.__name__: module}
        self.names.add(module.__name__)
        with self.running():
            exec(compile(files[first], path, "exec"), vars(module))
        study = getattr(module, "STUDY", None)
        if not isinstance(study, Study):
            raise ValueError(f"{path.name} must define STUDY = studies.Study(...), got {study!r}")
        self.study = study

    @contextmanager
    def running(self) -> Iterator[None]:
        with _LOCK:
            self.users += 1
            if self.users == 1:
                self._enter()
        try:
            yield
        except SystemExit as exit:
            raise self._located(refused_exit(exit), exit) from exit
        except Exception as error:
            self._located(error, error)
            raise
        finally:
            with _LOCK:
                self.users -= 1
                if self.users == 0:
                    self._leave()

    def _located(self, error: Exception, cause: BaseException) -> Exception:
        frames = traceback.extract_tb(cause.__traceback__)
        if own := [frame for frame in reversed(frames) if frame.filename in self.places][:3]:
            lines = [f"{self.places[frame.filename]}, line {frame.lineno}" for frame in own]
            error.add_note(f"(at {'; called from '.join(lines)})")
        return error

    def _enter(self) -> None:
        self.outer_path, self.outer_modules = sys.path[:], set(sys.modules)
        sys.path[:0] = self.folders
        self._swap()

    def _leave(self) -> None:
        # The script may have added folders, and imported from them in ways that no scan can see.
        added = [folder for folder in sys.path if folder not in self.outer_path]
        installed = [folder for folder in added if "site-packages" in str(folder)]
        self.folders = [f for f in dict.fromkeys([*added, *self.folders]) if f not in installed]
        new = sys.modules.keys() - self.outer_modules
        self.names |= {name for name in new if "." not in name and self._is_own(name)}
        self._swap()
        sys.path[:] = [*self.outer_path, *installed]

    def _swap(self) -> None:
        leaving = [name for name in list(sys.modules) if name.partition(".")[0] in self.names]
        arriving, self.aside = self.aside, {name: sys.modules.pop(name) for name in leaving}
        sys.modules.update(arriving)

    def _is_own(self, name: str) -> bool:
        """Whether the module of that name was imported from one of the script's folders."""
        file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
        home = file.parent.parent if file.name == "__init__.py" else file.parent
        is_source = file.suffix == ".py" and name != "pacmarl"
        return is_source and home.resolve() in [Path(folder).resolve() for folder in self.folders]


def _holds(path: Path, text: bytes) -> bool:
    return path.is_file() and path.read_bytes() == text
