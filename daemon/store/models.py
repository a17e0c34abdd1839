"""An account's two model files: the one in use, and the one before it."""

from logging import Logger
from pathlib import Path

from hamkeep.config.errors import HamkeepError, NewerFormat
from hamkeep.config.files import write_file
from hamkeep.trainer.scoring.model import Model


class ModelFiles:
    def __init__(self, folder: Path, log: Logger) -> None:
        self.path = folder / "model.npz"
        self._previous_path = folder / "previous-model.npz"
        self._log = log
        self._model: Model | None = None
        self._loaded_file: tuple[int, int] | None = None

    def current(self) -> Model | None:
        """The model on disk now; None if there is none, or it is damaged and awaits retraining."""
        try:
            status = self.path.stat()
        except FileNotFoundError:
            self._model = self._loaded_file = None
            return None
        if self._loaded_file != (status.st_ino, status.st_mtime_ns):
            self._model = None
            try:
                self._model = Model.load(self.path)
            except NewerFormat:
                raise  # To call it damaged would have a training overwrite it.
            except HamkeepError as error:
                self._log.warning("%s Nothing is moved by its score until then.", error)
            self._loaded_file = (status.st_ino, status.st_mtime_ns)
        return self._model

    def previous(self) -> Model:
        if not self._previous_path.exists():
            raise HamkeepError("there is no earlier model to restore.")
        return Model.load(self._previous_path)

    def discard_previous(self) -> None:
        self._previous_path.unlink(missing_ok=True)

    def give_up(self) -> None:
        """The model in use becomes the previous one, and none takes its place."""
        self.path.replace(self._previous_path)

    def replace(self, model: Model) -> None:
        """The model in use becomes the previous one."""
        if self.current() is not None:
            write_file(self._previous_path, self.path.read_bytes())
        model.save(self.path)
