"""Each group is a module with a list of CASES, and a line here. Those of `real` depend on the models named."""

from bench.groups import (cached, cameras, cold, costs, extras, folder, formats, glass, parts, scaling, sections, stl,
                          stream, textured, toolpaths)

GROUPS = {
    "stl": stl.CASES,
    "formats": formats.CASES,
    "glass": glass.CASES,
    "textured": textured.CASES,
    "cameras": cameras.CASES,
    "scaling": scaling.CASES,
    "stream": stream.CASES,
    "folder": folder.CASES,
    "cold": cold.CASES,
    "costs": costs.CASES,
    "parts": parts.CASES,
    "sections": sections.CASES,
    "toolpaths": toolpaths.CASES,
    "cached": cached.CASES,
    "extras": extras.CASES,
}
