"""Other people's models, found in folders and packed for upload."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

ALONE = (".stl", ".ply", ".off", ".3mf", ".glb")
WITH_COMPANIONS = (".gltf", ".obj", ".dae")


def find(places: Iterable[Path]) -> dict[str, Path]:
    """The files among `places` and the models under the folders, by a short name."""
    found: dict[str, Path] = {}
    for place in places:
        if place.is_dir():
            found |= {str(path.relative_to(place)): path for path in sorted(place.rglob("*"))
                      if path.suffix.lower() in ALONE + WITH_COMPANIONS and path.is_file()}
        else:
            found[place.name] = place
    return found


def has_glass(path: Path) -> bool:
    return path.suffix.lower() in (".glb", ".gltf") and b'"transmissionFactor"' in path.read_bytes()


def upload(path: Path, scratch: Path) -> Path:
    """The body to post: the model itself, or a form of it and its companions, as `curl -F` would send."""
    companions = _companions(path) if path.suffix.lower() in WITH_COMPANIONS else []
    if not companions:
        return path
    boundary = "------------------------4d1c8a6e07b3f592"
    form = scratch / f"{path.name}.form"
    with form.open("wb") as file:
        for member in (path, *companions):
            name = member.relative_to(path.parent)
            head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
            file.write(head.encode())
            file.write(member.read_bytes() + b"\r\n")
        file.write(f"--{boundary}--\r\n".encode())
    return form


def _companions(path: Path) -> list[Path]:
    """The files beside or below the model whose names stand in it, or in one of its material libraries."""
    def named_in(text: bytes) -> list[Path]:
        return [file for file in nearby if file.name.encode() in text or quote(file.name).encode() in text]

    nearby = [file for file in sorted(path.parent.rglob("*"))
              if file.is_file() and file.suffix.lower() not in ALONE + WITH_COMPANIONS]
    named = named_in(path.read_bytes())
    libraries = b"".join(file.read_bytes() for file in named if file.suffix.lower() == ".mtl")
    return sorted({*named, *named_in(libraries)})
