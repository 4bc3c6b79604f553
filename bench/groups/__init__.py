"""Each group is a module with a list of CASES, and a line here."""

from bench.groups import cached, cameras, cold, extras, folder, formats, scaling, stl, stream, textured

GROUPS = {
    "stl": stl.CASES,
    "formats": formats.CASES,
    "textured": textured.CASES,
    "cameras": cameras.CASES,
    "scaling": scaling.CASES,
    "stream": stream.CASES,
    "folder": folder.CASES,
    "cold": cold.CASES,
    "cached": cached.CASES,
    "extras": extras.CASES,
}
