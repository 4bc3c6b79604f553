"""Each group is a module with a list of CASES, and a line here."""

from bench.groups import stl

GROUPS = {
    "stl": stl.CASES,
}
