"""Each group is a module with a list of CASES, and a line here."""

from bench.groups import cameras, extras, formats, scaling, stl, textured

GROUPS = {
    "stl": stl.CASES,
    "formats": formats.CASES,
    "textured": textured.CASES,
    "cameras": cameras.CASES,
    "scaling": scaling.CASES,
    "extras": extras.CASES,
}
