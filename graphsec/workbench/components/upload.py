"""A drop zone for file uploads."""

from pathlib import Path
from tempfile import TemporaryDirectory

from nicegui import events, ui


class FileUpload:
    """Saves uploads in a temporary directory, which is deleted with the page."""

    def __init__(self, label: str, *, multiple: bool = False) -> None:
        self._directory = TemporaryDirectory(prefix="graphsec-upload-")
        self._paths: dict[str, Path] = {}
        upload = ui.upload(
            label=label, multiple=multiple, auto_upload=True, on_upload=self._save_file
        )
        upload.props("flat no-thumbnails color=white text-color=grey-9")
        upload.on(
            "removed",
            self._remove_files,
            js_handler="files => emit({names: files.map(file => file.name)})",
        )

    @property
    def paths(self) -> list[Path]:
        return list(self._paths.values())

    @property
    def last_path(self) -> Path | None:
        return next(reversed(self._paths.values()), None)

    async def _save_file(self, event: events.UploadEventArguments) -> None:
        # The name is kept, since it can identify the table. NiceGUI has stripped any directories.
        path = Path(self._directory.name, event.file.name or "upload")
        await event.file.save(path)
        self._paths[event.file.name] = path

    def _remove_files(self, event: events.GenericEventArguments) -> None:
        for name in event.args["names"]:
            self._paths.pop(name, None)
